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
  long double mean = 0;
  long double squaredDeviations = 0;

  [[nodiscard]] static Moments ofConstant(long double value, std::int64_t count) {
    return {.finite = count, .zeros = value == 0 ? count : 0, .min = value, .max = value, .mean = value};
  }

  void merge(const Moments& other) {
    nan += other.nan;
    inf += other.inf;
    if (other.finite == 0) return;
    const long double gap = other.mean - mean;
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
