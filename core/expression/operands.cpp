#include "core/expression/operands.h"

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/expression/rearranged.h"
#include "core/tensor/promotion.h"
#include "core/tensor/sources/derived.h"

namespace tdscope {
namespace {

/// What the members of a lazy stack have under one key, where that is no stacked view.
struct MemberEntries {
  const TensorDict* stack = nullptr;
  std::size_t depth = 0;           // of the stack in the key
  std::vector<const Node*> nodes;  // null where a member lacks it
};

std::optional<MemberEntries> memberEntriesAt(const Node& root, const Key& key) {
  const Node* node = &root;
  for (std::size_t depth = 0; depth < key.size() && node != nullptr && node->as<TensorDict>() != nullptr; ++depth) {
    const TensorDict& dict = *node->as<TensorDict>();
    node = dict.child(key[depth]);
    if (!dict.isStack() || dict.placeOf(key[depth])) continue;
    MemberEntries found{&dict, depth};
    const Key rest(key.begin() + static_cast<std::ptrdiff_t>(depth), key.end());
    for (const Entry& member : dict.entries()) found.nodes.push_back(member.node.find(rest));
    if (std::ranges::count(found.nodes, nullptr) < std::ssize(found.nodes)) return found;
  }
  return std::nullopt;
}

Error unusable(const Key& key, std::string_view cause) {
  return {ErrorKind::Argument, fmt::format("{} {}", formatKey(key), cause)};
}

Evaluated asText(TextRows text, const Shape& batchSize, Origin origin) {
  return {.values = Tensor::meta(DType::Bool, batchSize),
          .batchRank = batchSize.size(),
          .text = std::make_shared<const TextRows>(std::move(text)),
          .origin = std::move(origin)};
}

Evaluated textAt(const Value& value, const Key& key, Shape& batchSize) {
  const auto* list = value.json->as<Json::Array>();
  // A file with no batch size cannot say that a list has an item for each row.
  const bool mayBeRows = value.role == DataRole::PerRow || list != nullptr;
  if (batchSize.empty() && list != nullptr) batchSize = {std::ssize(*list)};
  TextRows text{.owners = {value.json}};
  if (!mayBeRows || !value.json->appendItems({batchSize.data(), batchSize.size()}, text.items)) {
    if (value.role == DataRole::PerRow) throw unusable(key, "has no item for each row of " + formatShape(batchSize));
    text.items = {value.json.get()};
  }
  return asText(std::move(text), batchSize, {key});
}

Evaluated textOfMembers(const MemberEntries& members, const Origin& origin, const Shape& batchSize) {
  const std::size_t dimension = *members.stack->traits().stackDim;
  if (members.stack->batchSize() != batchSize) throw unusable(origin.key, "has several texts in each row");
  Shape memberBatch = batchSize;
  memberBatch.erase(memberBatch.begin() + static_cast<std::ptrdiff_t>(dimension));
  std::vector<TextRows> each;
  TextRows all;
  for (const Node* node : members.nodes) {
    const Value& value = *node->as<Value>();
    each.push_back(memberBatch.empty() ? TextRows{{value.json.get()}} : *textAt(value, origin.key, memberBatch).text);
    all.owners.push_back(value.json);
  }
  const std::int64_t run = elementCount(withLeading(memberBatch, dimension, {}));
  for (std::int64_t first = 0; first < elementCount(memberBatch); first += run) {
    for (const TextRows& member : each) {
      for (std::int64_t row = first; row < first + run; ++row) all.items.push_back(&member.at(row));
    }
  }
  return asText(std::move(all), batchSize, origin);
}

Evaluated valuesOfMembers(const MemberEntries& members, Origin origin, const Shape& batchSize) {
  const std::size_t dimension = *members.stack->traits().stackDim;
  const Shape& stackBatch = members.stack->batchSize();
  if (!startsWith(stackBatch, batchSize)) throw unusable(origin.key, "is in a stack that does not have these rows");
  std::vector<Tensor> parts;
  DType dtype = members.nodes.front()->as<Tensor>()->dtype();
  for (const Node* node : members.nodes) dtype = promoted(dtype, parts.emplace_back(*node->as<Tensor>()).dtype());
  for (Tensor& part : parts) part = castLazily(part, dtype);
  const std::int64_t turns = elementCount(leadingSizes(stackBatch, dimension));
  const Tensor values = joinedInRows(parts, turns);
  const std::size_t rank = batchSize.size();
  if (dimension >= rank) {  // each row has a part of every member
    const std::int64_t width = values.elementCount() / std::max<std::int64_t>(elementCount(batchSize), 1);
    origin = {Key(origin.key.begin(), origin.key.begin() + static_cast<std::ptrdiff_t>(members.depth))};
    return {.values = reshaped(values, withLeading({width}, 0, batchSize)), .batchRank = rank, .origin = origin};
  }

  const bool hasOneRank =
      std::ranges::all_of(parts, [&](const Tensor& part) { return part.rank() == parts[0].rank(); });
  const std::size_t rowRank = hasOneRank && parts[0].rank() >= rank ? parts[0].rank() - (rank - 1) : 1;
  const std::int64_t run = elementCount(withLeading(batchSize, dimension + 1, {}));
  std::vector<std::int64_t> sizes;
  for (std::int64_t row = 0; row < elementCount(batchSize); ++row) {
    const Shape own = withLeading(parts[static_cast<std::size_t>(row / run) % parts.size()].shape(), rank - 1, {});
    std::ranges::copy(own.size() == rowRank ? own : Shape{elementCount(own)}, std::back_inserter(sizes));
  }
  origin.places = Layout::contiguous(values.shape(), 1);
  return {values, rank, Ragged{batchSize, Jagged(values, rowRank, std::move(sizes))}, nullptr, origin};
}

Evaluated ofMembers(const MemberEntries& members, const Key& key, Shape& batchSize) {
  if (batchSize.empty()) batchSize = {members.stack->batchSize().front()};
  Shape memberBatch = members.stack->batchSize();
  memberBatch.erase(memberBatch.begin() + static_cast<std::ptrdiff_t>(*members.stack->traits().stackDim));
  for (std::size_t i = 0; i < members.nodes.size(); ++i) {
    const Node* node = members.nodes[i];
    if (node == nullptr) throw unusable(key, fmt::format("is missing from member {} of the stack", i));
    node->throwIfDamaged();
    const bool fits = node->as<Value>() != nullptr || (node->as<Tensor>() != nullptr && node->fitsBatch(memberBatch));
    if (!fits || node->kind() != members.nodes.front()->kind())
      throw unusable(key, fmt::format("must be a tensor in every member, or text in every one; see member {}", i));
  }
  const Origin origin{key, std::nullopt, std::pair{members.depth, *members.stack->traits().stackDim}};
  return members.nodes.front()->as<Value>() != nullptr ? textOfMembers(members, origin, batchSize)
                                                       : valuesOfMembers(members, origin, batchSize);
}

}  // namespace

bool isOperand(const Node& root, const Key& key) { return root.find(key) != nullptr || memberEntriesAt(root, key); }

Evaluated evaluatedAt(const Node& root, const Key& key, Shape& batchSize) {
  if (const auto members = root.find(key) == nullptr ? memberEntriesAt(root, key) : std::nullopt)
    return ofMembers(*members, key, batchSize);
  const Node& node = root.at(key);
  node.throwIfDamaged();
  if (const auto* value = node.as<Value>()) return textAt(*value, key, batchSize);
  const Tensor* values = node.values();
  if (values == nullptr)
    throw unusable(key, fmt::format("is {}{}, not a tensor",
                                    node.kind() == NodeKind::Opaque || node.kind() == NodeKind::Damaged ? "" : "a ",
                                    kindName(node.kind())));
  const Shape shape = *node.shape();
  if (batchSize.empty() && !shape.empty()) batchSize = {shape.front()};
  Evaluated result{.values = *values,
                   .batchRank = startsWith(shape, batchSize) ? batchSize.size() : 0,
                   .origin = Origin{key, Layout::contiguous(values->shape(), 1), std::nullopt, values->shape()}};
  if (const auto* jagged = node.as<Jagged>()) {
    if (shape != batchSize) throw unusable(key, "has no component for each row of " + formatShape(batchSize));
    result.ragged = {batchSize, *jagged};
  }
  return result;
}

}  // namespace tdscope
