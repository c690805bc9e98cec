#pragma once
#include <cstdint>
#include <vector>

#include "core/analysis/statistics.h"
#include "core/vocabulary/histogram.h"

namespace tdscope {

// Each of these is one pass over the values, on all cores. They block, and throw Error and Cancelled.

/// Needs no range beforehand: the bins widen as the values spread.
[[nodiscard]] Distribution computeDistribution(const Tensor& tensor, const Job& job = {});
/// Values outside [low, high] are left out, and the last bin includes `high`.
[[nodiscard]] Histogram computeHistogram(const Tensor& tensor, double low, double high, std::size_t bins,
                                         const Job& job = {});
[[nodiscard]] BoundedHistogram computeBoundedHistogram(const Tensor& tensor, double low, double high, std::size_t bins,
                                                       const Job& job = {});

}  // namespace tdscope
