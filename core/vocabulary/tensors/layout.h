#pragma once
#include <cstdint>
#include <memory>
#include <vector>

#include "core/base/range.h"
#include "core/vocabulary/tensors/shape.h"

namespace tdscope {

/// One dimension of a view: strided, or gathered through a table.
struct Axis {
  std::int64_t size = 1;
  std::int64_t byteStride = 0;
  std::shared_ptr<const std::vector<std::int64_t>> gather;  ///< If set, element i is gather[i] strides along.

  [[nodiscard]] std::int64_t offsetOf(std::int64_t i) const {
    return (gather ? (*gather)[static_cast<std::size_t>(i)] : i) * byteStride;
  }
};

using Axes = SmallVector<Axis, 4>;

/// Where a view's elements lie in its source. Every chain of indexing reduces to this one form.
struct Layout {
  std::int64_t byteOffset = 0;
  Axes axes;

  /// C order. Throws Error for a shape past the limits.
  [[nodiscard]] static Layout contiguous(const Shape& shape, std::int64_t itemBytes, std::int64_t byteOffset = 0);

  /// Adds the axes of C order for a shape that is known to be within the limits.
  void appendContiguous(const Shape& shape, std::int64_t itemBytes);

  [[nodiscard]] Shape shape() const {
    Shape sizes;
    for (const Axis& axis : axes) sizes.push_back(axis.size);
    return sizes;
  }
  [[nodiscard]] std::int64_t elementCount() const {
    std::int64_t count = 1;
    for (const Axis& axis : axes) count *= axis.size;
    return count;
  }
  /// Where the element at a C-order position starts.
  [[nodiscard]] std::int64_t offsetOf(std::int64_t position) const;
  /// From the lowest byte of any element to past the highest.
  [[nodiscard]] Range bounds(std::int64_t itemBytes) const;
  /// The same elements in the same order, with neighbouring axes joined wherever they can be and none of size 1.
  [[nodiscard]] Layout coalesced() const;
  [[nodiscard]] bool isContiguous(std::int64_t itemBytes) const;
};

}  // namespace tdscope
