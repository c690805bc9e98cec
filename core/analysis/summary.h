#pragma once
#include "core/analysis/distribution.h"
#include "core/analysis/extremes.h"

namespace tdscope {

struct MatrixSummary {
  Distribution distribution;
  ExtremesGrid grid;
};

struct PartialSummary {
  PartialDistribution distribution;
  PartialExtremes newer;  ///< Of the values stored before the wrap point, which count as the last.
  PartialExtremes older;
  std::int64_t wrapPoint = 0;
  std::int64_t count = 0;

  void add(const Block& block);
  void merge(const PartialSummary& later);
  [[nodiscard]] MatrixSummary finish() &&;
};

/// In one pass, a matrix's distribution, and the extremes of its rows counted from `oldestRow` as in a ring.
struct SummaryOf {
  using Result = MatrixSummary;

  std::int64_t oldestRow = 0;
  ExtremesOf cells;

  [[nodiscard]] static bool takes(const Tensor& matrix);
  [[nodiscard]] ScanPlan<PartialSummary> plan(const Tensor& matrix) const;
};

}  // namespace tdscope
