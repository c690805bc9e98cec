#pragma once
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "core/base/job.h"
#include "core/tensor/tensor.h"
#include "core/vocabulary/extremes.h"

namespace tdscope {

/// One pass over a tensor of two dimensions, on all cores. Blocks, and throws Error and Cancelled.
[[nodiscard]] ExtremesGrid computeExtremes(const Tensor& matrix, std::int64_t rowStep, std::int64_t columnStep,
                                           const Job& job = {});

}  // namespace tdscope
