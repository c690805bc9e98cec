#include "core/dict/stacking.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/tensor/copy.h"
#include "core/tensor/reshape.h"

namespace tdscope {
namespace {

using Nodes = SmallVector<const Node*, 16>;
using Dicts = SmallVector<const TensorDict*, 16>;

template <typename Kind>
SmallVector<const Kind*, 16> allAs(std::span<const Node* const> nodes) {
  SmallVector<const Kind*, 16> all;
  for (const Node* node : nodes) {
    if (all.emplace_back(node->as<Kind>()) != nullptr) continue;
    throw Error(ErrorKind::Argument,
                fmt::format("a {} and a {} cannot be stacked", kindName(nodes[0]->kind()), kindName(node->kind())));
  }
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
Value stackValues(const SmallVector<const Value*, 16>& values, std::size_t dimension, const Shape& batchSize) {
  const Value& first = *values.front();
  const auto isSame = [&](const Value* value) {
    return value->role != DataRole::PerRow && (value->json == first.json || value->json->dump() == first.json->dump());
  };
  if (std::ranges::all_of(values, isSame)) return first;
  std::vector<Json> perRow;
  for (const Value* value : values) {
    Json& rows = perRow.emplace_back(*value->json);
    for (std::size_t i = batchSize.size(); value->role != DataRole::PerRow && i-- > 0;)
      rows = Json::Array(static_cast<std::size_t>(batchSize[i]), rows);
  }
  std::vector<const Json*> items;
  for (const Json& rows : perRow) items.push_back(&rows);
  return Value(stackJson(items, dimension), DataRole::PerRow);
}

TensorDict stackDensely(const Dicts& dicts, std::size_t dimension) {
  if (dicts.empty()) throw Error(ErrorKind::Argument, "there is nothing to stack");
  if (std::ranges::any_of(dicts, &TensorDict::isStack)) {
    std::vector<TensorDict> dense;
    for (const TensorDict* dict : dicts) dense.push_back(densified(*dict));
    return stack(dense, dimension);
  }
  const TensorDict& first = *dicts.front();
  checkDimension(dimension, first.batchSize().size() + 1);
  for (const TensorDict* dict : dicts) {
    if (dict->batchSize() != first.batchSize()) {
      throw Error(ErrorKind::Argument, fmt::format("batch sizes {} and {} cannot be stacked",
                                                   formatShape(first.batchSize()), formatShape(dict->batchSize())));
    }
    for (const Entry& entry :
         dict->entries().size() > first.entries().size() ? dict->entries() : std::span<const Entry>()) {
      if (first.child(entry.name) == nullptr)
        throw Error(ErrorKind::Argument, "not every dict has this key", {}, formatKey({entry.name}));
    }
  }
  Shape batchSize = first.batchSize();
  batchSize.insert(batchSize.begin() + dimension, std::ssize(dicts));
  return first.transformed(batchSize, [&](const Entry& entry) {
    Nodes nodes;
    for (const TensorDict* dict : dicts) {
      if (nodes.emplace_back(dict->child(entry.name)) == nullptr)
        throw Error(ErrorKind::Argument, "not every dict has this key");
    }
    return stackNodes(nodes, dimension, first.batchSize(), Stacking::Dense);
  });
}

Dicts addressesOf(std::span<const TensorDict> dicts) {
  Dicts all;
  for (const TensorDict& dict : dicts) all.push_back(&dict);
  return all;
}

}  // namespace

Node stackNodes(std::span<const Node* const> nodes, std::size_t dimension, const Shape& batchSize, Stacking stacking) {
  const Node& first = *nodes.front();
  if (first.as<Tensor>() != nullptr) return stack(allAs<Tensor>(nodes), dimension);
  if (first.as<Value>() != nullptr) return stackValues(allAs<Value>(nodes), dimension, batchSize);
  if (first.as<TensorDict>() == nullptr)
    throw Error(ErrorKind::Argument, fmt::format("a {} entry cannot be stacked", kindName(first.kind())));
  const Dicts dicts = allAs<TensorDict>(nodes);
  if (stacking == Stacking::Dense) return stackDensely(dicts, dimension);
  return TensorDict::lazyStack(nodes.size(), dimension, [&](std::size_t i) { return *nodes[i]; });
}

TensorDict stack(std::span<const TensorDict> dicts, std::size_t dimension) {
  return stackDensely(addressesOf(dicts), dimension);
}

TensorDict lazyStack(std::span<const TensorDict> dicts, std::size_t dimension) {
  return TensorDict::lazyStack(dicts.size(), dimension, [&](std::size_t i) { return dicts[i]; });
}

TensorDict densified(const TensorDict& dict) {
  if (!dict.isStack()) return dict;
  if (dict.entries().empty()) return TensorDict({dict.batchSize(), dict.device()});
  Nodes members;
  for (const Entry& entry : dict.entries()) members.push_back(&entry.node);
  return stackDensely(allAs<TensorDict>(members), *dict.traits().stackDim);
}

}  // namespace tdscope
