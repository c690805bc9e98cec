#include "core/vocabulary/tensors/layout.h"

#include <algorithm>

namespace tdscope {

Layout Layout::contiguous(const Shape& shape, std::int64_t itemBytes, std::int64_t byteOffset) {
  (void)checkedByteSize(shape, itemBytes);
  Layout layout{byteOffset};
  layout.appendContiguous(shape, itemBytes);
  return layout;
}

void Layout::appendContiguous(const Shape& shape, std::int64_t itemBytes) {
  const std::size_t first = axes.size();
  for (const std::int64_t size : shape) axes.push_back({size});
  for (std::size_t i = shape.size(); i-- > 0; itemBytes *= std::max<std::int64_t>(shape[i], 1))
    axes[first + i].byteStride = itemBytes;
}

std::int64_t Layout::offsetOf(std::int64_t position) const {
  std::int64_t offset = byteOffset;
  for (std::size_t i = axes.size(); i-- > 0; position /= axes[i].size)
    offset += axes[i].offsetOf(position % axes[i].size);
  return offset;
}

Range Layout::bounds(std::int64_t itemBytes) const {
  Range bytes{byteOffset, byteOffset + itemBytes};
  for (const Axis& axis : axes) {
    if (axis.size == 0) return {};
    if (axis.gather) {
      const auto [lowest, highest] = std::minmax_element(axis.gather->begin(), axis.gather->end());
      bytes = {bytes.begin + *lowest * axis.byteStride, bytes.end + *highest * axis.byteStride};
    } else {
      (axis.byteStride < 0 ? bytes.begin : bytes.end) += axis.offsetOf(axis.size - 1);
    }
  }
  return bytes;
}

Layout Layout::coalesced() const {
  Layout result{byteOffset, {}};
  for (const Axis& axis : axes) {
    Axis* outer = result.axes.empty() ? nullptr : &result.axes.back();
    if (axis.size == 1) {
      result.byteOffset += axis.offsetOf(0);
    } else if (outer != nullptr && !outer->gather && !axis.gather && outer->byteStride == axis.byteStride * axis.size) {
      *outer = {outer->size * axis.size, axis.byteStride, nullptr};
    } else {
      result.axes.push_back(axis);
    }
  }
  return result;
}

bool Layout::isContiguous(std::int64_t itemBytes) const {
  for (std::size_t i = axes.size(); i-- > 0; itemBytes *= axes[i].size) {
    if (axes[i].size != 1 && (axes[i].gather || axes[i].byteStride != itemBytes)) return elementCount() == 0;
  }
  return true;
}

}  // namespace tdscope
