#pragma once
#include <vector>

#include "core/analysis/statistics.h"

namespace tdscope {

/// The statistics of each position along `axis`, over all other axes, in one pass. It takes about 150 bytes for each
/// channel and core. Blocks, and throws Error and Cancelled.
[[nodiscard]] std::vector<Statistics> computeChannelStatistics(const Tensor& tensor, std::size_t axis,
                                                               const Job& job = {});

}  // namespace tdscope
