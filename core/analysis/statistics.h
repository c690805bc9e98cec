#pragma once
#include <cstdint>
#include <optional>

#include "core/analysis/moments.h"
#include "core/base/job.h"
#include "core/tensor/tensor.h"
#include "core/vocabulary/scalar.h"
#include "core/vocabulary/statistics.h"

namespace tdscope {

[[nodiscard]] Statistics statisticsOf(const Moments& moments, DType dtype);

/// One pass over the values, on all cores. Blocks. Throws Error if the file shrinks, and Cancelled.
[[nodiscard]] Statistics computeStatistics(const Tensor& tensor, const Job& job = {});

}  // namespace tdscope
