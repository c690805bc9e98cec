#pragma once
#include <cstdint>
#include <vector>

#include "core/vocabulary/results/value_range.h"
#include "core/vocabulary/validation.h"

namespace tdscope {

/// Where pairs of values fall within a rectangle.
struct Density {
  struct Point {
    double x = 0;
    double y = 0;
    std::int64_t position = 0;
  };

  ValueRange x;
  ValueRange y;
  std::int64_t width = 1;
  std::int64_t height = 1;
  std::vector<std::int64_t> counts;  ///< Row by row, from the lowest y.
  std::int64_t inside = 0;
  std::int64_t outside = 0;
  std::int64_t notFinite = 0;
  std::vector<Point> points;  ///< All that are inside, in order, unless there are more than kMostDensityPoints.

  [[nodiscard]] bool isValid() const {
    return allWithin(1, kLongestScreenSide, {width, height}) && fillsRectangle(counts.size(), height, width);
  }
};

inline constexpr std::int64_t kMostDensityPoints = 5000;

}  // namespace tdscope
