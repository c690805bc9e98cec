#pragma once
#include <cstdint>
#include <vector>

#include "core/analysis/statistics.h"
#include "core/vocabulary/results/histogram.h"

namespace tdscope {

/// Statistics, and bins of width 2^exponent on a grid through zero. Every such grid nests in each coarser one, so
/// counts made before the whole range was known can be carried over exactly.
struct PartialDistribution {
  DType dtype = DType::Float32;
  Moments moments;
  int exponent = 0;
  std::int64_t firstBin = 0;  ///< The place of counts[0] on the grid.
  std::vector<std::int64_t> counts;

  [[nodiscard]] static PartialDistribution empty(DType dtype);

  void add(const Block& block);
  void merge(const PartialDistribution& later);
  [[nodiscard]] Distribution finish() const;
};

[[nodiscard]] ScanPlan<PartialDistribution> planDistribution(const Tensor& tensor);

/// Needs no range beforehand: the bins widen as the values spread. One pass over the values, on all cores. Blocks, and
/// throws Error and Cancelled.
[[nodiscard]] Distribution computeDistribution(const Tensor& tensor, const Job& job = {});

/// As the aggregate of a Scan.
struct DistributionOf {
  using Result = Distribution;

  [[nodiscard]] ScanPlan<PartialDistribution> plan(const Tensor& values) const { return planDistribution(values); }
};

}  // namespace tdscope
