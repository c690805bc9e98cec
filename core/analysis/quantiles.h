#pragma once
#include <span>
#include <vector>

#include "core/analysis/channels.h"

namespace tdscope {

/// How many values or counts a pass may hold for each thread.
inline constexpr std::int64_t kQuantileRoom = 1 << 22;

/// For each channel, NumPy's default quantiles of its finite values, or nothing if it has none. `statistics` are the
/// channels' own. It is exact at any size in bounded memory, and takes one pass for few values and usually three for
/// many. Blocks, and throws Error, also if the values change meanwhile, and Cancelled.
[[nodiscard]] std::vector<std::vector<double>> computeQuantiles(const ChannelViews& channels,
                                                                std::span<const Statistics> statistics,
                                                                std::span<const double> fractions, const Job& job = {},
                                                                std::int64_t room = kQuantileRoom);

}  // namespace tdscope
