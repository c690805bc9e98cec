#pragma once
#include <algorithm>
#include <cstdint>
#include <vector>

namespace tdscope {

/// The half-open interval [begin, end), of bytes or of elements.
struct Range {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  [[nodiscard]] std::int64_t size() const { return end - begin; }
  [[nodiscard]] bool empty() const { return end <= begin; }
  [[nodiscard]] Range shifted(std::int64_t by) const { return {begin + by, end + by}; }
  [[nodiscard]] Range clippedTo(Range bounds) const {
    return {std::max(begin, bounds.begin), std::min(end, bounds.end)};
  }
  bool operator==(const Range&) const = default;
  /// For one from another program: its size, and the sum of two ends, cannot overflow.
  [[nodiscard]] bool isValid() const {
    constexpr std::int64_t kFurthest = std::int64_t{1} << 61;
    return std::min(begin, end) >= -kFurthest && std::max(begin, end) <= kFurthest;
  }
};

/// Ascending, disjoint and none empty.
using Ranges = std::vector<Range>;

/// Adds a range that begins no earlier than the last one, joining the two where they touch.
inline void appendRange(Ranges& ranges, Range range) {
  if (range.empty()) return;
  if (!ranges.empty() && range.begin <= ranges.back().end) {
    ranges.back().end = std::max(ranges.back().end, range.end);
  } else {
    ranges.push_back(range);
  }
}

/// Calls `visit` with what each of the ranges has within `bounds`.
template <typename Visit>
void forEachWithin(const Ranges& ranges, Range bounds, const Visit& visit) {
  for (auto range = std::ranges::upper_bound(ranges, bounds.begin, {}, &Range::end);
       range != ranges.end() && range->begin < bounds.end; ++range)
    visit(range->clippedTo(bounds));
}

[[nodiscard]] inline std::int64_t totalSize(const Ranges& ranges) {
  std::int64_t total = 0;
  for (const Range& range : ranges) total += range.size();
  return total;
}

/// Division that rounds down or up for either sign of `value`. `divisor` is positive.
[[nodiscard]] constexpr std::int64_t floorDiv(std::int64_t value, std::int64_t divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}
[[nodiscard]] constexpr std::int64_t ceilDiv(std::int64_t value, std::int64_t divisor) {
  return value / divisor + (value % divisor > 0 ? 1 : 0);
}

inline constexpr std::int64_t kKiB = 1024;
inline constexpr std::int64_t kMiB = 1024 * kKiB;
inline constexpr std::int64_t kGiB = 1024 * kMiB;

}  // namespace tdscope
