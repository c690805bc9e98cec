#include "core/dict/stacked_views.h"

#include "core/base/error.h"
#include "core/dict/walk.h"
#include "core/tensor/promotion.h"
#include "core/tensor/reshape.h"
#include "core/tensor/sources/derived.h"
#include "core/tensor/sources/stacked.h"

namespace tdscope {
namespace {

TensorDict stackDicts(const std::vector<const TensorDict*>& members, std::size_t dimension, bool withUneven,
                      const TensorDict* namesTaken);

Node joinUneven(std::vector<Tensor> parts, std::size_t dimension) {
  DType dtype = parts[0].dtype();
  for (const Tensor& part : parts) dtype = promoted(dtype, part.dtype());
  const bool hasOneRank =
      std::ranges::all_of(parts, [&](const Tensor& part) { return part.rank() == parts[0].rank(); });
  const Shape rows = leadingSizes(parts[0].shape(), dimension);
  const std::int64_t rowCount = elementCount(rows);
  std::int64_t width = 0;
  for (Tensor& part : parts) {
    const std::int64_t own = elementCount(withLeading(part.shape(), dimension, {}));
    width += own;
    part = castLazily(part, dtype);
    if (dimension > 0) part = permuted(reshaped(part, {rowCount, own}), {1, 0});
    if (dimension == 0 && (!hasOneRank || part.rank() == 0)) part = reshaped(part, {own});
  }
  if (dimension == 0) return Jagged::of(parts, dtype, parts[0].rank());
  const Tensor columns = reshaped(concatenated(std::move(parts), dtype), {width, rowCount});
  return reshaped(permuted(columns, {1, 0}), withLeading({width}, 0, rows));
}

std::optional<Node> stackKey(const std::vector<const TensorDict*>& members, const Entry& first, std::size_t dimension,
                             bool withUneven) {
  const auto shape = first.node.shape();
  if (!shape || shape->size() < dimension) return std::nullopt;
  std::vector<Tensor> tensors;
  std::vector<const TensorDict*> dicts;
  bool isEven = true;
  for (const TensorDict* member : members) {
    const Node* node = member->child(first.name);
    if (node == nullptr || !node->shape() || !startsWith(*node->shape(), leadingSizes(*shape, dimension)))
      return std::nullopt;
    if (const auto* tensor = node->as<Tensor>()) tensors.push_back(*tensor);
    if (const auto* dict = node->as<TensorDict>()) dicts.push_back(dict);
    isEven = isEven && node->shape() == shape && (tensors.empty() || tensors.back().dtype() == tensors[0].dtype());
    if (!isEven && !withUneven) return std::nullopt;
  }
  if (tensors.size() == members.size())
    return isEven ? Node(stackedLazily(std::move(tensors), dimension)) : joinUneven(std::move(tensors), dimension);
  if (dicts.size() != members.size()) return std::nullopt;
  TensorDict inner = stackDicts(dicts, dimension, withUneven, nullptr);
  return inner.entries().empty() ? std::nullopt : std::optional<Node>(std::move(inner));
}

TensorDict stackDicts(const std::vector<const TensorDict*>& members, std::size_t dimension, bool withUneven,
                      const TensorDict* namesTaken) {
  const TensorDict& first = *members.front();
  Shape batchSize = first.batchSize();
  batchSize.insert(batchSize.begin() + static_cast<std::ptrdiff_t>(dimension), std::ssize(members));
  if (withUneven) batchSize = leadingSizes(batchSize, std::max<std::size_t>(dimension, 1));
  TensorDict result({batchSize, first.device()});
  for (const Entry& entry : first.isStack() ? first.stackedViews() : first.entries()) {
    if (namesTaken != nullptr && namesTaken->placeOf(entry.name)) continue;
    try {
      if (auto stacked = stackKey(members, entry, dimension, withUneven)) result.adopt(entry.name, std::move(*stacked));
    } catch (const Error&) {
      continue;  // together they are past a limit; each member is still there on its own
    }
  }
  return result;
}

}  // namespace

TensorDict stackSharedKeys(const TensorDict& stack, bool withUneven) {
  std::vector<const TensorDict*> members;
  for (const Entry& entry : stack.entries()) members.push_back(entry.node.as<TensorDict>());
  if (members.empty() || std::ranges::count(members, nullptr) > 0) return {};
  return stackDicts(members, stack.traits().stackDim.value_or(0), withUneven, &stack);
}

bool stacksWhole(const TensorDict& stack) {
  std::size_t stacked = 0;
  std::size_t held = 0;
  for (const Entry& view : stack.stackedViews())
    forEachNode(view.node, {}, [&](const Key&, const Node&) { ++stacked; });
  forEachNode(stack, {}, [&](const Key& key, const Node&) { held += key.size() > 1 ? 1U : 0U; });
  return stacked * stack.entries().size() == held;
}

}  // namespace tdscope
