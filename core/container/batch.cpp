#include "core/container/batch.h"

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/container/stacking.h"
#include "core/container/tensor_shapes.h"
#include "core/tensor/reshape.h"

namespace tdscope {
namespace {

TensorDict withBatch(const TensorDict& dict, std::size_t oldRank, const Shape& leading, bool mayCopy) {
  if (dict.isStack()) {
    if (!mayCopy) throw Error(ErrorKind::Argument, "a lazy stack cannot be viewed in another shape");
    return withBatch(densified(dict), oldRank, leading, true);
  }
  return dict.transformed(withLeading(dict.batchSize(), oldRank, leading), [&](const Entry& entry) -> Node {
    if (const auto* tensor = entry.node.as<Tensor>()) {
      const Shape shape = withLeading(tensor->shape(), oldRank, leading);
      return mayCopy ? reshape(*tensor, shape) : view(*tensor, shape);
    }
    if (const auto* inner = entry.node.as<TensorDict>()) return withBatch(*inner, oldRank, leading, mayCopy);
    const auto* value = entry.node.as<Value>();
    const auto* opaque = entry.node.as<Opaque>();
    if (entry.node.as<Jagged>() != nullptr || (value != nullptr && value->role == DataRole::PerRow) ||
        (opaque != nullptr && opaque->role == DataRole::PerRow))
      throw Error(ErrorKind::Argument,
                  fmt::format("a {} entry with an item for each row cannot be reshaped", kindName(entry.node.kind())));
    return entry.node;
  });
}

}  // namespace

TensorDict reshape(const TensorDict& dict, const Shape& batchSize) {
  return withBatch(dict, dict.batchSize().size(), shapeHolding(batchSize, elementCount(dict.batchSize())), true);
}

TensorDict view(const TensorDict& dict, const Shape& batchSize) {
  return withBatch(dict, dict.batchSize().size(), shapeHolding(batchSize, elementCount(dict.batchSize())), false);
}

std::vector<TensorDict> unbind(const TensorDict& dict, std::size_t dimension) {
  checkDimension(dimension, dict.batchSize().size());
  std::vector<TensorDict> pieces;
  pieces.reserve(static_cast<std::size_t>(dict.batchSize()[dimension]));
  const auto isDict = [](const Entry& entry) { return entry.node.as<TensorDict>() != nullptr; };
  if (dict.traits().stackDim == dimension && std::ranges::all_of(dict.entries(), isDict)) {
    for (const Entry& member : dict.entries()) pieces.push_back(*member.node.as<TensorDict>());
  } else {
    forEachUnboundIndex(dict.batchSize(), dimension, [&](const Index& index) { pieces.push_back(dict[index]); });
  }
  return pieces;
}

std::vector<TensorDict> split(const TensorDict& dict, std::span<const std::int64_t> sizes, std::size_t dimension) {
  std::vector<TensorDict> pieces;
  pieces.reserve(sizes.size());
  forEachSplitIndex(dict.batchSize(), sizes, dimension, [&](const Index& index) { pieces.push_back(dict[index]); });
  return pieces;
}

}  // namespace tdscope
