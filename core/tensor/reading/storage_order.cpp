#include "core/tensor/reading/storage_order.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "core/tensor/chunks/chunk_order.h"
#include "core/tensor/reshape.h"

namespace tdscope {

std::vector<std::size_t> storageOrder(const Tensor& tensor) {
  const Axes& axes = tensor.layout().axes;
  std::vector<std::size_t> order(axes.size());
  std::iota(order.begin(), order.end(), 0);
  if (std::ranges::any_of(axes, [](const Axis& axis) { return axis.gather != nullptr; })) return order;
  std::vector<std::size_t> places = order;
  std::erase_if(places, [&](std::size_t i) { return axes[i].size <= 1 || axes[i].byteStride == 0; });
  std::vector<std::size_t> sorted = places;
  std::ranges::stable_sort(sorted, std::greater<>(), [&](std::size_t i) { return std::abs(axes[i].byteStride); });
  for (std::size_t i = 0; i < places.size(); ++i) order[places[i]] = sorted[i];
  return order;
}

Tensor inStorageOrder(const Tensor& tensor) { return permuted(tensor, storageOrder(tensor)); }

Tensor inAnyOrder(const Tensor& tensor) {
  const auto view = ChunkView::of(tensor);
  const bool hasWholeItems = view && itemBytes(tensor.dtype()) <= view->source().array().itemSize;
  return hasWholeItems && !view->repeatsElements() ? chunkByChunk(tensor, *view) : inStorageOrder(tensor);
}

std::int64_t nextChunkBoundary(const Tensor& tensor, std::int64_t position) {
  const std::int64_t count = tensor.elementCount();
  const std::int64_t itemSize = itemBytes(tensor.dtype());
  if (position >= count) return position;
  if (const auto view = ChunkView::of(tensor)) return ceilDiv(view->nextChunkBoundary(position * itemSize), itemSize);
  const std::int64_t byteOffset = tensor.layout().offsetOf(position);
  const std::int64_t boundary = tensor.source()->nextChunkBoundary(byteOffset);
  if (boundary == byteOffset) return position;
  // The first step along the outermost axis that starts at the chunk boundary or past it.
  const Layout layout = tensor.layout().coalesced();
  if (layout.axes.empty() || layout.axes[0].gather || layout.axes[0].byteStride <= 0) return position;
  const Axis& rows = layout.axes[0];
  const std::int64_t row =
      std::clamp<std::int64_t>(ceilDiv(boundary - layout.byteOffset, rows.byteStride), 0, rows.size);
  return std::max(position, row * (count / rows.size));
}

}  // namespace tdscope
