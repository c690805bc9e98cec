#pragma once
#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include "core/vocabulary/results/extremes.h"

namespace tdscope {

/// Both ends are included.
struct ValueRange {
  double low = 0;
  double high = 1;

  [[nodiscard]] bool holds(double value) const { return value >= low && value <= high; }
  /// Where the value lies, from 0 to 1; `otherwise` for NaN, and at the one value of a range that has no width.
  [[nodiscard]] double shareOf(double value, double otherwise = 0.5) const {
    const double share = (value / 2 - low / 2) / (high / 2 - low / 2);  // halved, so that nothing overflows
    return std::isnan(share) ? otherwise : std::clamp(share, 0.0, 1.0);
  }
  [[nodiscard]] ValueRange joined(ValueRange other) const {
    return {std::min(low, other.low), std::max(high, other.high)};
  }
  bool operator==(const ValueRange&) const = default;
};

/// As far as a plot's axis reaches.
inline constexpr double kLargestPlotted = 1e249;

enum class RangeMode : std::uint8_t { Automatic, Percentile, Full, Manual };

struct RangeChoice {
  RangeMode mode = RangeMode::Automatic;
  ValueRange manual;

  bool operator==(const RangeChoice&) const = default;
};

/// From the lowest finite value to the highest, less the few that lie so far out that they would flatten the rest: more
/// than eight times the width of the middle 99% beyond it. Empty if no value is finite.
[[nodiscard]] std::optional<ValueRange> usualRange(std::vector<double> values);

[[nodiscard]] std::optional<ValueRange> usualRange(std::span<const Extremes> cells);

/// NumPy's default quantiles of the finite values. Empty if there are none.
[[nodiscard]] std::vector<double> quantilesOf(std::vector<double> values, std::span<const double> fractions);

}  // namespace tdscope
