#pragma once
#include <vector>

#include "core/analysis/sample_values.h"
#include "core/tensor/reading/scan_plan.h"
#include "core/vocabulary/results/density.h"

namespace tdscope {

struct PartialDensity {
  DType xType = DType::Float32;
  DType yType = DType::Float32;
  Density found;  ///< Its counts are empty until they are needed, and its points may be incomplete.

  void add(const Block& block);
  void merge(const PartialDensity& later);
  [[nodiscard]] Density finish() &&;
};

[[nodiscard]] ScanPlan<PartialDensity> planDensity(const Tensor& xs, const Tensor& ys, Density frame);

/// Fills in `frame`, which gives the ranges and the cell counts, from two tensors of one element count. One pass on all
/// cores. Blocks, and throws Error and Cancelled.
[[nodiscard]] Density computeDensity(const Tensor& xs, const Tensor& ys, Density frame, const Job& job = {});

/// As the aggregate of a Scan.
struct DensityOf {
  using Result = Density;

  Density frame;

  [[nodiscard]] ScanPlan<PartialDensity> plan(const std::pair<Tensor, Tensor>& pairs) const {
    return planDensity(pairs.first, pairs.second, frame);
  }
};

}  // namespace tdscope
