#pragma once
#include <cstdint>
#include <limits>

namespace tdscope {

/// Mergeable statistics of a run of values. A long double holds every int64 exactly, and the square of every double.
struct Moments {
  std::int64_t finite = 0;
  std::int64_t nan = 0;
  std::int64_t inf = 0;
  std::int64_t zeros = 0;
  long double min = std::numeric_limits<long double>::infinity();
  long double max = -std::numeric_limits<long double>::infinity();
  /// The mean is counted from here. Near 2^63 a long double has no room for a fraction, so 64-bit integers set it to
  /// one of their values.
  long double origin = 0;
  long double mean = 0;
  long double squaredDeviations = 0;

  [[nodiscard]] static Moments ofConstant(long double value, std::int64_t count) {
    return {.finite = count, .zeros = value == 0 ? count : 0, .min = value, .max = value, .mean = value};
  }

  [[nodiscard]] static Moments ofInteger(long double value, std::int64_t count) {
    return {.finite = count, .zeros = value == 0 ? count : 0, .min = value, .max = value, .origin = value};
  }

  void merge(const Moments& other) {
    nan += other.nan;
    inf += other.inf;
    if (other.finite == 0) return;
    if (finite == 0) origin = other.origin;
    const long double gap = (other.origin - origin) + (other.mean - mean);
    const long double share = static_cast<long double>(other.finite) / static_cast<long double>(finite + other.finite);
    squaredDeviations += other.squaredDeviations + gap * gap * share * static_cast<long double>(finite);
    mean += gap * share;
    finite += other.finite;
    zeros += other.zeros;
    min = other.min < min ? other.min : min;
    max = other.max > max ? other.max : max;
  }
};

}  // namespace tdscope
