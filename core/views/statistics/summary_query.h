#pragma once
#include "core/dict/dataset.h"
#include "core/scan/cached_view.h"
#include "core/vocabulary/requests/summaries.h"

namespace tdscope {

// What the cache and the kept scans call them.
inline constexpr std::string_view kStatisticsResult = "statistics";
inline constexpr std::string_view kDistributionResult = "distribution";

// These block, and throw Error and Cancelled. What a scan finds is cached.

[[nodiscard]] Statistics cachedStatistics(const CachedView& view, const Job& job);
[[nodiscard]] std::shared_ptr<const Distribution> cachedDistribution(const CachedView& view, const Job& job);

[[nodiscard]] Statistics queryStatistics(const Dataset& dataset, const StatisticsRequest& request, const Job& job);
[[nodiscard]] Distribution queryDistribution(const Dataset& dataset, const DistributionRequest& request,
                                             const Job& job);
[[nodiscard]] std::vector<Statistics> queryChannels(const Dataset& dataset, const ChannelsRequest& request,
                                                    const Job& job,
                                                    const std::function<void(std::vector<Statistics>)>& draft = {});

}  // namespace tdscope
