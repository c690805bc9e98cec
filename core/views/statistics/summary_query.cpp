#include "core/views/statistics/summary_query.h"

#include "core/analysis/channels.h"
#include "core/analysis/distribution.h"
#include "core/scan/leaf_inputs.h"
#include "core/scan/scans.h"
#include "core/views/subject.h"

namespace tdscope {

namespace {

/// The channels of a leaf that a view lists.
struct FirstChannelsInput {
  LeafInput leaf;
  std::size_t axis = 0;

  [[nodiscard]] Tensor values(ScanContext& context) const {
    Index firstChannels(axis + 1, Slice{});
    firstChannels.back() = Slice{0, kMostChannels};
    return leaf.resolve(context)[firstChannels];
  }
  [[nodiscard]] ChannelViews resolve(ScanContext& context) const { return ChannelViews::of(values(context), axis); }
  [[nodiscard]] ScanOrigin origin(ScanContext& context) const { return leaf.origin(context); }
};

}  // namespace

Statistics queryStatistics(const Dataset& dataset, const StatisticsRequest& request, const Job& job) {
  ScanContext context(dataset, job);
  const Scan scan{LeafInput::inAnyOrder(dataset, request.selection), StatisticsOf()};
  if (const auto known = CachedScan(context, scan).find()) return *known;
  // A distribution holds the statistics too, so one that is being scanned is worth waiting for.
  const CachedScan distribution(context, Scan{scan.input, DistributionOf()});
  distribution.wait();
  if (const auto known = distribution.find()) return known->statistics;
  return runScan<Caching::Cached>(context, scan, job);
}

Distribution queryDistribution(const Dataset& dataset, const DistributionRequest& request, const Job& job) {
  ScanContext context(dataset, job);
  const Distribution found =
      runScan<Caching::Cached>(context, Scan{LeafInput::inAnyOrder(dataset, request.selection), DistributionOf()}, job);
  return {found.statistics, found.histogram.coarsened(request.mostBins)};
}

std::vector<Statistics> queryChannels(const Dataset& dataset, const ChannelsRequest& request, const Job& job,
                                      const std::function<void(std::vector<Statistics>)>& draft) {
  const std::size_t axis = request.axis;
  ScanContext context(dataset, job);
  const LeafInput leaf =
      axis == 0 ? LeafInput::of(dataset, request.selection) : LeafInput::inAnyOrder(dataset, request.selection);
  const Scan scan{FirstChannelsInput{leaf, axis}, ChannelStatisticsOf()};
  const Tensor values = scan.input.values(context);

  constexpr std::int64_t kDraftValues = 1 << 20;
  const std::int64_t draftRows = kDraftValues / std::max<std::int64_t>(asMatrix(values).size(1), 1);
  if (draft && axis > 0 && draftRows > 0 && isLongScan(values) && !CachedScan(context, scan).find())
    draft(computeChannelStatistics(values[{Slice{0, draftRows}}], axis));
  return runScan<Caching::Cached>(context, scan, job);
}

}  // namespace tdscope
