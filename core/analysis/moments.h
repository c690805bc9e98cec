#pragma once
#include <cstdint>
#include <limits>

#include "core/analysis/kernels/double_double.h"

namespace tdscope {

/// What a kernel finds in a run of finite values.
struct RunSums {
  std::int64_t count = 0;
  std::int64_t zeros = 0;
  DoubleDouble min;
  DoubleDouble max;
  DoubleDouble pivot;       ///< Near the values, so that few digits of `squares` cancel.
  double sum = 0;           ///< Of the distances from the pivot.
  double squares = 0;       ///< Of the same.
  double sumRemainder = 0;  ///< What rounding has left out of `sum`.
  double scale = 1;         ///< The power of two that the values were multiplied by for the pivot and the sums.
};

/// Mergeable statistics of a run of values.
struct Moments {
  std::int64_t finite = 0;
  std::int64_t nan = 0;
  std::int64_t inf = 0;
  std::int64_t zeros = 0;
  DoubleDouble min{std::numeric_limits<double>::infinity()};
  DoubleDouble max{-std::numeric_limits<double>::infinity()};
  /// These two are of the finite values times scaleFor(min, max).
  DoubleDouble sum;
  DoubleDouble squaredDeviations;

  /// A power of two that keeps the squares of values in this range from overflowing or underflowing. It is 1 for all
  /// but huge and tiny doubles.
  [[nodiscard]] static double scaleFor(double min, double max);

  [[nodiscard]] static Moments ofConstant(double value, std::int64_t count);
  [[nodiscard]] static Moments ofRun(const RunSums& run);

  void merge(const Moments& other);

  /// Of the finite values, of which there must be some.
  [[nodiscard]] double mean() const;
  [[nodiscard]] double standardDeviation() const;
};

}  // namespace tdscope
