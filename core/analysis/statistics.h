#pragma once
#include <cstdint>
#include <optional>

#include "core/analysis/moments.h"
#include "core/base/job.h"
#include "core/tensor/reading/scan_plan.h"
#include "core/tensor/tensor.h"
#include "core/vocabulary/results/statistics.h"

namespace tdscope {

/// Of the first view of a block, which may be a hole.
[[nodiscard]] Moments momentsOfBlock(DType dtype, const Block& block);
[[nodiscard]] Statistics statisticsOf(const Moments& moments, DType dtype);

struct PartialStatistics {
  DType dtype = DType::Float32;
  Moments moments;

  void add(const Block& block) { moments.merge(momentsOfBlock(dtype, block)); }
  void merge(const PartialStatistics& later) { moments.merge(later.moments); }
  [[nodiscard]] Statistics finish() const { return statisticsOf(moments, dtype); }
};

[[nodiscard]] Fold<PartialStatistics> foldOfStatistics(const Tensor& tensor);
[[nodiscard]] ScanPlan<PartialStatistics> planStatistics(const Tensor& tensor);

/// One pass over the values, on all cores. Blocks. Throws Error if the file shrinks, and Cancelled.
[[nodiscard]] Statistics computeStatistics(const Tensor& tensor, const Job& job = {});

/// As the aggregate of a Scan.
struct StatisticsOf {
  using Result = Statistics;

  [[nodiscard]] ScanPlan<PartialStatistics> plan(const Tensor& values) const { return planStatistics(values); }
};

}  // namespace tdscope
