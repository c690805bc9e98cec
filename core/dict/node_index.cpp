#include "core/dict/node_index.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/tensor/sources/derived.h"

namespace tdscope {
namespace {

Error unsupported(const std::string& cause) { return {ErrorKind::Argument, cause}; }

bool holdsList(const Index& index) {
  return std::ranges::any_of(index, [](const IndexItem& item) { return std::holds_alternative<IndexList>(item); });
}

Node indexJagged(const Jagged& jagged, const Index& index) {
  const Index complete = completeIndex(index, jagged.componentRank() + 1);
  const Index inner(complete.begin() + 1, complete.end());
  if (std::holds_alternative<NewAxis>(complete.front()))
    throw unsupported("a jagged leaf cannot take a new first dimension");
  const Layout picked = pickedPositions(complete.front(), jagged.count());
  if (picked.axes.empty()) return jagged.component(picked.byteOffset)[inner];
  const Axis& rows = picked.axes[0];
  if (rows.size > 0 && !rows.gather && rows.byteStride == 1 && std::ranges::all_of(inner, isWholeSlice))
    return jagged.components(Range{0, rows.size}.shifted(picked.byteOffset));
  if (holdsList(inner)) throw unsupported("only the first index of a jagged leaf can be a list");

  const auto rank = static_cast<std::size_t>(
      std::ranges::count_if(inner, [](const IndexItem& item) { return !std::holds_alternative<std::int64_t>(item); }));
  const std::size_t resultRank = std::max<std::size_t>(rank, 1);
  std::vector<Tensor> components;
  std::optional<Error> lack;
  std::int64_t lacking = 0;
  for (std::int64_t i = 0; i < picked.axes[0].size; ++i) {
    const Tensor whole = jagged.component(picked.byteOffset + picked.axes[0].offsetOf(i));
    try {
      components.push_back(rank == 0 ? whole[inner][{NewAxis{}}] : whole[inner]);
    } catch (const Error& error) {  // the row is too short, and so has nothing there
      lack = error;
      ++lacking;
      components.push_back(reshaped(whole[{Slice{0, 0}}], Shape(resultRank, 0)));
    }
  }
  if (lack && lacking == std::ssize(components)) throw Error(*lack);
  const Jagged result = Jagged::of(components, jagged.values().dtype(), resultRank);
  return rank == 0 && !lack ? Node(result.values()) : Node(result);
}

/// The item at a position in C order, of lists that are nested as the batch size says.
const Json& itemAt(const Json& rows, const Shape& batchSize, std::int64_t position) {
  const Json* item = &rows;
  const Shape index = unravel(position, batchSize);
  for (std::size_t i = 0; i < index.size(); ++i) {
    const auto* list = item->as<Json::Array>();
    if (list == nullptr || std::ssize(*list) != batchSize[i])
      throw unsupported("its items do not match the batch size " + formatShape(batchSize));
    item = &(*list)[static_cast<std::size_t>(index[i])];
  }
  return *item;
}

Json nestRows(const Json& all, const Shape& batchSize, const Layout& layout, std::size_t dimension,
              std::int64_t position) {
  if (dimension == layout.axes.size()) return itemAt(all, batchSize, position);
  Json::Array rows;
  const Axis& axis = layout.axes[dimension];
  for (std::int64_t i = 0; i < axis.size; ++i)
    rows.push_back(nestRows(all, batchSize, layout, dimension + 1, position + axis.offsetOf(i)));
  return rows;
}

Value indexRows(const Value& value, const Shape& batchSize, const Index& index) {
  const Layout layout = applyIndex(Layout::contiguous(batchSize, 1), index);
  return Value(nestRows(*value.json, batchSize, layout, 0, layout.byteOffset),
               layout.axes.empty() ? DataRole::Shared : DataRole::PerRow);
}

Node indexDict(const TensorDict& dict, const Index& index);

Node indexEntry(const Node& node, const Shape& batchSize, const Index& index) {
  if (!node.fitsBatch(batchSize)) {
    throw unsupported(fmt::format("its shape {} does not start with the batch size {}", formatShape(*node.shape()),
                                  formatShape(batchSize)));
  }
  if (const auto* tensor = node.as<Tensor>()) return (*tensor)[index];
  if (const auto* dict = node.as<TensorDict>()) return indexDict(*dict, index);
  if (const auto* value = node.as<Value>())
    return value->role == DataRole::PerRow ? indexRows(*value, batchSize, index) : node;
  if (const auto* opaque = node.as<Opaque>()) {
    return opaque->role == DataRole::PerRow ? opaque->withoutPickle() : node;
  }
  return indexNode(node, index);
}

Node indexStack(const TensorDict& stack, const Index& index, DictTraits traits) {
  // Find the item that falls on the stack dimension, and where that dimension ends up.
  std::size_t at = 0;
  std::size_t resultDim = 0;
  bool listSeen = false;
  for (std::size_t dimension = 0;; ++at) {
    const bool isNew = std::holds_alternative<NewAxis>(index[at]);
    if (!isNew && dimension++ == *stack.traits().stackDim) break;
    const bool isList = std::holds_alternative<IndexList>(index[at]);
    if (isList ? !listSeen : !std::holds_alternative<std::int64_t>(index[at])) ++resultDim;
    listSeen = listSeen || isList;
  }
  Index rest = index;
  rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(at));
  while (!rest.empty() && isWholeSlice(rest.back())) rest.pop_back();
  if (gathersToFront(index) || (std::holds_alternative<IndexList>(index[at]) && holdsList(rest))) {
    throw unsupported("on a lazy stack, a list cannot be paired with another list or with a distant integer");
  }

  const auto member = [&](std::int64_t i) {
    return indexNode(stack.entries()[static_cast<std::size_t>(i)].node, rest);
  };
  const Layout picked = pickedPositions(index[at], std::ssize(stack.entries()));
  if (picked.axes.empty()) return member(picked.byteOffset);
  traits.stackDim = resultDim;
  TensorDict result(std::move(traits));
  for (std::int64_t i = 0; i < picked.axes[0].size; ++i) {
    result.adopt(std::to_string(i), member(picked.byteOffset + picked.axes[0].offsetOf(i)));
  }
  return result;
}

/// Each dimension that remains keeps its name. Several lists make one dimension of several, and then none does.
std::vector<std::string> indexedNames(const DictTraits& traits, const Index& index) {
  if (traits.names.empty() || gathersToFront(index)) return {};
  std::vector<std::string> names;
  auto next = traits.names.begin();
  for (const IndexItem& item : completeIndex(index, traits.names.size())) {
    const std::string name = std::holds_alternative<NewAxis>(item) ? "" : *next++;
    if (!std::holds_alternative<std::int64_t>(item)) names.push_back(name);
  }
  return std::ranges::all_of(names, &std::string::empty) ? std::vector<std::string>() : names;
}

/// `index` has no `...`, so it means the same for every entry.
Node indexDict(const TensorDict& dict, const Index& index) {
  const Shape& batchSize = dict.batchSize();
  if (dict.isStack()) {
    DictTraits traits = dict.traits();
    traits.batchSize = indexedShape(batchSize, index);
    traits.names = indexedNames(dict.traits(), index);
    return indexStack(dict, completeIndex(index, batchSize.size()), std::move(traits));
  }
  TensorDict indexed = dict.transformed(indexedShape(batchSize, index), [&](const Entry& entry) -> Node {
    try {
      return indexEntry(entry.node, batchSize, index);
    } catch (const Error& error) {
      return Damaged{fmt::format("'{}' cannot be indexed with its dict: {}", entry.name, error.what())};
    }
  });
  if (dict.traits().names.empty()) return indexed;
  DictTraits traits = indexed.traits();
  traits.names = indexedNames(dict.traits(), index);
  return indexed.withTraits(std::move(traits));
}

}  // namespace

const Index& batchIndex(const Index& index, std::size_t batchRank, Index& room) {
  if (std::ranges::none_of(index, [](const IndexItem& item) { return std::holds_alternative<Ellipsis>(item); }))
    return index;  // NOLINT(bugprone-return-const-ref-from-parameter): the usual index is not copied
  room = completeIndex(index, batchRank);
  if (gathersToFront(index) == gathersToFront(room)) return room;
  throw unsupported("leave out a '...' that stands for no dimension between lists");
}

TensorDict TensorDict::operator[](const Index& index) const {
  Index room;
  Node result = indexDict(*this, batchIndex(index, batchSize().size(), room));
  result.throwIfDamaged();
  return std::move(*result.as<TensorDict>());
}

Node indexNode(const Node& node, const Index& index) {
  if (index.empty() || node.as<Damaged>() != nullptr) return node;
  if (const auto* tensor = node.as<Tensor>()) return (*tensor)[index];
  if (Index room; const auto* dict = node.as<TensorDict>())
    return indexDict(*dict, batchIndex(index, dict->batchSize().size(), room));
  if (const auto* jagged = node.as<Jagged>()) return indexJagged(*jagged, index);
  const auto* value = node.as<Value>();
  const auto* rows = value != nullptr && value->role == DataRole::PerRow ? value->json->as<Json::Array>() : nullptr;
  if (rows == nullptr) throw unsupported("this entry is one value for the whole batch, so it takes no index");
  return indexRows(*value, {std::ssize(*rows)}, index);
}

}  // namespace tdscope
