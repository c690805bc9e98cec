#include "core/tensor/layout.h"

#include <algorithm>

namespace tdscope {

Layout Layout::contiguous(const Shape& shape, std::int64_t itemBytes, std::int64_t byteOffset) {
  (void)checkedByteSize(shape, itemBytes);
  Layout layout{byteOffset, std::vector<Axis>(shape.size())};
  std::int64_t stride = itemBytes;
  for (std::size_t i = shape.size(); i-- > 0;) {
    layout.axes[i] = {shape[i], stride, nullptr};
    stride *= std::max<std::int64_t>(shape[i], 1);
  }
  return layout;
}

Shape Layout::shape() const {
  Shape sizes;
  sizes.reserve(axes.size());
  for (const Axis& axis : axes) sizes.push_back(axis.size);
  return sizes;
}

std::int64_t Layout::elementCount() const {
  std::int64_t count = 1;
  for (const Axis& axis : axes) count *= axis.size;
  return count;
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
  const Layout simple = coalesced();
  if (simple.axes.empty() || elementCount() == 0) return true;
  return simple.axes.size() == 1 && !simple.axes[0].gather && simple.axes[0].byteStride == itemBytes;
}

}  // namespace tdscope
