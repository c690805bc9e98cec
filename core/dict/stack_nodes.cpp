#include "core/dict/stack_nodes.h"

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/tensor/copy.h"

namespace tdscope {
namespace {

template <typename Kind>
void checkAllAre(const std::vector<Node>& nodes) {
  for (const Node& node : nodes) {
    if (node.as<Kind>() != nullptr) continue;
    throw Error(ErrorKind::Argument,
                fmt::format("a {} and a {} cannot be stacked", kindName(nodes[0].kind()), kindName(node.kind())));
  }
}

template <typename Kind>
std::vector<Kind> takeAll(std::vector<Node>& nodes) {
  checkAllAre<Kind>(nodes);
  std::vector<Kind> all;
  all.reserve(nodes.size());
  for (Node& node : nodes) all.push_back(std::move(*node.as<Kind>()));
  return all;
}

Json stackJson(const std::vector<const Json*>& items, std::size_t dimension) {
  Json::Array rows;
  if (dimension == 0) {
    for (const Json* item : items) rows.push_back(*item);
    return rows;
  }
  const auto* first = items.front()->as<Json::Array>();
  for (std::size_t i = 0; first != nullptr && i < first->size(); ++i) {
    std::vector<const Json*> inner;
    for (const Json* item : items) {
      const auto* list = item->as<Json::Array>();
      if (list == nullptr || list->size() != first->size())
        throw Error(ErrorKind::Argument, "lists of unlike lengths cannot be stacked");
      inner.push_back(&(*list)[i]);
    }
    rows.push_back(stackJson(inner, dimension - 1));
  }
  return rows;
}

/// `batchSize` is that of each value's dict.
Value stackValues(const std::vector<Value>& values, std::size_t dimension, const Shape& batchSize) {
  const Value& first = values.front();
  const auto isSame = [&](const Value& value) {
    return value.role != DataRole::PerRow && (value.json == first.json || value.json->dump() == first.json->dump());
  };
  if (std::ranges::all_of(values, isSame)) return first;
  std::vector<Json> perRow;
  for (const Value& value : values) {
    Json& rows = perRow.emplace_back(*value.json);
    for (std::size_t i = batchSize.size(); value.role != DataRole::PerRow && i-- > 0;)
      rows = Json::Array(static_cast<std::size_t>(batchSize[i]), rows);
  }
  std::vector<const Json*> items;
  for (const Json& rows : perRow) items.push_back(&rows);
  return Value(stackJson(items, dimension), DataRole::PerRow);
}

}  // namespace

Node stackNodes(std::vector<Node> nodes, std::size_t dimension, const Shape& batchSize) {
  const Node& first = nodes.front();
  if (first.as<Tensor>() != nullptr) return stack(takeAll<Tensor>(nodes), dimension);
  if (first.as<Value>() != nullptr) return stackValues(takeAll<Value>(nodes), dimension, batchSize);
  if (first.as<TensorDict>() == nullptr)
    throw Error(ErrorKind::Argument, fmt::format("a {} entry cannot be stacked", kindName(first.kind())));
  checkAllAre<TensorDict>(nodes);
  return TensorDict::lazyStack(std::move(nodes), dimension);
}

}  // namespace tdscope
