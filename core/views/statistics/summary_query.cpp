#include "core/views/statistics/summary_query.h"

#include "core/analysis/channels.h"
#include "core/analysis/histogram.h"
#include "core/scan/result_cache.h"
#include "core/views/subject.h"

namespace tdscope {

Statistics cachedStatistics(const CachedView& view, const Job& job) {
  return *view.scanned<Statistics>(kStatisticsResult, job, [&] {
    // A distribution holds the statistics too, so one that is being scanned is worth waiting for.
    if (!isReplayed(job)) const ScanClaim finished(view.resultKey<Distribution>(kDistributionResult), job);
    const auto distribution = view.known<Distribution>(kDistributionResult, job);
    return distribution ? distribution->statistics : computeStatistics(view.values, job);
  });
}

std::shared_ptr<const Distribution> cachedDistribution(const CachedView& view, const Job& job) {
  return view.scanned<Distribution>(
      kDistributionResult, job, [&] { return computeDistribution(view.values, job); },
      [](const Distribution& made) { return made.histogram.counts.size() * sizeof(std::int64_t); });
}

Statistics queryStatistics(const Dataset& dataset, const StatisticsRequest& request, const Job& job) {
  return cachedStatistics(CachedView::inAnyOrder(dataset, request.selection), job);
}

Distribution queryDistribution(const Dataset& dataset, const DistributionRequest& request, const Job& job) {
  const auto found = cachedDistribution(CachedView::inAnyOrder(dataset, request.selection), job);
  return {found->statistics, found->histogram.coarsened(request.mostBins)};
}

std::vector<Statistics> queryChannels(const Dataset& dataset, const ChannelsRequest& request, const Job& job,
                                      const std::function<void(std::vector<Statistics>)>& draft) {
  const std::size_t axis = request.axis;
  const CachedView view =
      axis == 0 ? CachedView::of(dataset, request.selection) : CachedView::inAnyOrder(dataset, request.selection);
  Index firstChannels(axis + 1, Slice{});
  firstChannels.back() = Slice{0, kMostChannels};
  const Tensor values = view.values[firstChannels];
  const std::string what = "channels " + std::to_string(axis);

  constexpr std::int64_t kDraftValues = 1 << 20;
  const std::int64_t draftRows = kDraftValues / std::max<std::int64_t>(asMatrix(values).size(1), 1);
  if (draft && axis > 0 && draftRows > 0 && CachedView::isLongScan(values) &&
      !view.known<std::vector<Statistics>>(what, job))
    draft(computeChannelStatistics(values[{Slice{0, draftRows}}], axis));
  return *view.scanned<std::vector<Statistics>>(
      what, job, [&] { return computeChannelStatistics(values, axis, job); },
      [](const std::vector<Statistics>& made) { return made.size() * sizeof(Statistics); });
}

}  // namespace tdscope
