#pragma once
#include "core/analysis/distribution.h"
#include "core/analysis/extremes.h"

namespace tdscope {

struct MatrixSummary {
  Distribution distribution;
  ExtremesGrid grid;
};

/// Whether computeSummary() takes this matrix.
[[nodiscard]] bool canSummariseAtOnce(const Tensor& matrix);

/// In one pass, what computeDistribution() finds of a matrix, and what computeExtremes() finds of its rows counted from
/// `oldestRow` as in a ring. Blocks, and throws Error and Cancelled.
[[nodiscard]] MatrixSummary computeSummary(const Tensor& matrix, std::int64_t oldestRow, std::int64_t rowStep,
                                           std::int64_t columnStep, const Job& job = {});

}  // namespace tdscope
