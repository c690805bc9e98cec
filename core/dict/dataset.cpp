#include "core/dict/dataset.h"

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/dict/node_index.h"

namespace tdscope {

std::vector<std::string> describeUnreadContent(const Dataset& dataset) {
  Losses content;
  for (const Unshown& each : dataset.unshown) {
    if (each.isContent) content.push_back({each.key, LossKind::Data, each.what, each.detail});
  }
  return listLosses(content, LossKind::Data);
}

std::vector<Leaf> storedLeavesOf(const Dataset& dataset) {
  if (dataset.layout.isTimeline()) return storedLeavesOf(*dataset.layout.stored);
  return leavesOf(dataset.uncutRoot.value_or(dataset.root));
}

OpenOptions effectiveOptions(const Dataset& dataset, RowChoice choice) {
  OpenOptions options = dataset.options;
  options.asSteps = dataset.layout.isTimeline();
  options.withSampler = dataset.showsPriorities;
  options.names.clear();
  const bool holdsBuffers = !dataset.innerBuffers.empty();
  options.rowChoice = {
      choice.filledOnly || !(holdsBuffers || hasUnfilledRows(dataset.rows, dataset.dict().batchSize())),
      choice.oldestFirst && (holdsBuffers || dataset.rows.oldestRow != 0)};
  return options;
}

bool startsWithRows(const Node& node, const Shape& batchSize) {
  if (batchSize.empty()) return false;
  if (const auto* value = node.as<Value>()) return value->role == DataRole::PerRow;
  if (const auto* tensor = node.as<Tensor>()) return tensor->rank() > 0 && tensor->size(0) == batchSize.front();
  const auto shape = node.shape();
  return shape && startsWith(*shape, {batchSize.front()});
}

bool followsRows(const Dataset& dataset, const Key& key) {
  const bool isUneven = dataset.root.find(key) == nullptr;
  const Node* node = &dataset.root;
  for (const std::string& name : key) {
    const auto* dict = node->as<TensorDict>();
    if (dict == nullptr || (dict->traits().stackDim == 0 && dict->placeOf(name)))
      return false;  // a member of such a stack is one row
    node = isUneven ? dict->unevenChild(name) : dict->child(name);
    if (node == nullptr) return false;
  }
  return startsWithRows(*node, dataset.dict().batchSize());
}

std::int64_t rowNumberOf(const Dataset& dataset, const Key& key, std::int64_t age) {
  return dataset.options.rowChoice.oldestFirst ? age : ringOf(dataset, inTimeOrder(dataset, key)).storedRow(age);
}

Index filledIndex(const Dataset& dataset, const Selection& selection) {
  if (!rowChoiceOf(dataset, selection).filledOnly || !hasUnfilledRows(dataset.rows, dataset.dict().batchSize()) ||
      !followsRows(dataset, selection.key))
    return {};
  return {Slice{std::nullopt, dataset.rows.filledRows}};
}

Ring ringOf(const Dataset& dataset, const Selection& selection) {
  if (!rowChoiceOf(dataset, selection).oldestFirst || dataset.rows.oldestRow == 0 ||
      !followsRows(dataset, selection.key))
    return {};
  return ringOf(dataset.rows, dataset.dict().batchSize());
}

std::optional<Selection> inStoredOrder(const Dataset& dataset, const Selection& selection) {
  const Ring ring = ringOf(dataset, selection);
  Selection stored = selection;
  stored.rows = {rowChoiceOf(dataset, selection).filledOnly, false};
  if (ring.oldestRow == 0) return stored;
  Index index = parseIndex(selection.index);
  if (const auto* tensor = dataset.root.at(selection.key).as<Tensor>(); tensor != nullptr && !gathersToFront(index))
    index = completeIndex(index, tensor->rank());
  const auto* slice = index.empty() ? nullptr : std::get_if<Slice>(&index.front());
  if (index.empty() || (slice != nullptr && pickedPositions(*slice, ring.rowCount).elementCount() == ring.rowCount))
    return stored;
  const auto translated = ring.storedIndex(index);
  if (!translated) return std::nullopt;
  stored.index = formatIndex(*translated);
  return stored;
}

Node applySelection(const Dataset& dataset, const Selection& selection, const Node& node) {
  const Index index = parseIndex(selection.index);
  const Index filled = filledIndex(dataset, selection);
  // Cutting a stack, text or a jagged leaf to the filled rows first would cost as all of those do.
  if (const auto direct = filled.empty() ? std::nullopt : Ring{*dataset.rows.filledRows}.spelledOutIndex(index))
    return node.holding(indexNode(node, *direct));
  return node.holding(indexByAge(ringOf(dataset, selection), filled.empty() ? node : indexNode(node, filled), index));
}

Node resolve(const Dataset& dataset, const Selection& selection) {
  return applySelection(dataset, selection, dataset.root.at(selection.key));
}

Tensor resolveValues(const Dataset& dataset, const Selection& selection) {
  const Node node = resolve(dataset, selection);
  if (const Tensor* values = node.values()) return *values;
  node.throwIfDamaged();
  throw Error(ErrorKind::Argument,
              fmt::format("a tensor is needed, but this node is of kind '{}'", kindName(node.kind())), {},
              formatKey(selection.key));
}

}  // namespace tdscope
