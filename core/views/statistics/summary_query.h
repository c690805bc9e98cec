#pragma once
#include <functional>

#include "core/base/job.h"
#include "core/dict/dataset.h"
#include "core/vocabulary/requests/summaries.h"

namespace tdscope {

// These block, and throw Error and Cancelled. What a scan finds is cached.

[[nodiscard]] Statistics queryStatistics(const Dataset& dataset, const StatisticsRequest& request, const Job& job);
[[nodiscard]] Distribution queryDistribution(const Dataset& dataset, const DistributionRequest& request,
                                             const Job& job);
[[nodiscard]] std::vector<Statistics> queryChannels(const Dataset& dataset, const ChannelsRequest& request,
                                                    const Job& job,
                                                    const std::function<void(std::vector<Statistics>)>& draft = {});

}  // namespace tdscope
