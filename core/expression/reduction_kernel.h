#pragma once
#include <cstdint>

namespace tdscope {

enum class RunFold : std::uint8_t { Sum, SumOfSquares, Min, Max };

/// Folds each of `count` runs of `width` values into one total, with the best vector instructions this processor has.
/// Sums are in float64, and NaN spreads.
void foldRuns(RunFold fold, const float* values, std::int64_t width, std::int64_t count, double* totals);
void foldRuns(RunFold fold, const double* values, std::int64_t width, std::int64_t count, double* totals);

}  // namespace tdscope
