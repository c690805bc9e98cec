#pragma once
#include <algorithm>
#include <initializer_list>

#include "core/vocabulary/tensors/shape.h"

namespace tdscope {

// For the `isValid()` of a struct that may come from another program. See ArchiveReader.

/// No screen has more pixels along a side, and no request has a use for more cells.
inline constexpr std::int64_t kLongestScreenSide = 1 << 16;

[[nodiscard]] inline bool allWithin(std::int64_t low, std::int64_t high, std::initializer_list<std::int64_t> values) {
  return std::ranges::all_of(values, [=](std::int64_t value) { return value >= low && value <= high; });
}

/// Sums of a few of these cannot overflow.
[[nodiscard]] inline bool areCounts(std::initializer_list<std::int64_t> values) {
  return allWithin(0, kMaxTensorBytes, values);
}

[[nodiscard]] inline bool fillsRectangle(std::size_t count, std::int64_t height, std::int64_t width) {
  return isValidShape({height, width}) && count == static_cast<std::size_t>(height * width);
}

}  // namespace tdscope
