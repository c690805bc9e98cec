#include "core/dict/dataset.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/dict/node_index.h"

namespace tdscope {

bool followsRows(const Dataset& dataset, const Key& key) {
  const Shape& batchSize = dataset.dict().batchSize();
  if (batchSize.empty()) return false;
  const Node* node = &dataset.root;
  for (const std::string& name : key) {
    const auto* dict = node->as<TensorDict>();
    if (dict == nullptr || (dict->traits().stackDim == 0 && dict->placeOf(name)))
      return false;  // a member of such a stack is one row
    node = dict->child(name);
    if (node == nullptr) return false;
  }
  if (const auto* value = node->as<Value>()) return value->role == DataRole::PerRow;
  const auto shape = node->shape();
  return shape && startsWith(*shape, {batchSize.front()});
}

Index filledIndex(const Dataset& dataset, const Key& key) {
  const auto filled = dataset.rows.filledRows;
  if (!filled || !followsRows(dataset, key) || *filled >= dataset.dict().batchSize().front()) return {};
  return {Slice{std::nullopt, *filled}};
}

Node resolve(const Dataset& dataset, const Selection& selection) {
  const Node& node = dataset.root.at(selection.key);
  const Index index = parseIndex(selection.index);
  return indexNode(selection.filledOnly ? indexNode(node, filledIndex(dataset, selection.key)) : node, index);
}

Tensor resolveValues(const Dataset& dataset, const Selection& selection) {
  const Node node = resolve(dataset, selection);
  if (const Tensor* values = node.values()) return *values;
  if (const auto* damaged = node.as<Damaged>()) throw Error(ErrorKind::Format, damaged->error);
  throw Error(ErrorKind::Argument,
              fmt::format("a tensor is needed, but this node is of kind '{}'", kindName(node.kind())), {},
              formatKey(selection.key));
}

}  // namespace tdscope
