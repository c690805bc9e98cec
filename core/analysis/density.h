#pragma once
#include <vector>

#include "core/analysis/sample_values.h"
#include "core/vocabulary/density.h"

namespace tdscope {

/// Fills in `frame`, which gives the ranges and the cell counts, from two tensors of one element count. One pass on all
/// cores. Blocks, and throws Error and Cancelled.
[[nodiscard]] Density computeDensity(const Tensor& xs, const Tensor& ys, Density frame, const Job& job = {});

}  // namespace tdscope
