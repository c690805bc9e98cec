#pragma once
#include <cstdint>

namespace tdscope {

// The loops of expressions that take the best vector instructions this processor has.

enum class RunFold : std::uint8_t { Sum, SumOfSquares, Min, Max };

/// Folds each of `count` runs of `width` values into one total. Sums are in float64, and NaN spreads.
void foldRuns(RunFold fold, const float* values, std::int64_t width, std::int64_t count, double* totals);
void foldRuns(RunFold fold, const double* values, std::int64_t width, std::int64_t count, double* totals);

/// The highest of `value ^ flip`, by which integers of either sign are ordered either way.
[[nodiscard]] std::uint64_t highestFlipped(const std::uint64_t* values, std::int64_t count, std::uint64_t flip);
void takeSquareRoots(double* values, std::int64_t count);
/// Within one unit in the last place.
void exponentials(const float* values, float* out, std::int64_t count);

}  // namespace tdscope
