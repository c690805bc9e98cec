#pragma once
#include "core/tensor/tensor.h"
#include "core/vocabulary/requests/grid.h"

namespace tdscope {

/// For each row of a matrix, each column's mean over the finite values of that row and the `window - 1` before it; NaN
/// where there are none. It is float64, and made when read. Throws Error for a window past the limit.
[[nodiscard]] Tensor movingAverage(const Tensor& matrix, std::int64_t window);

}  // namespace tdscope
