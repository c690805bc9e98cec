#include "core/query/summary_query.h"

#include "core/analysis/channels.h"
#include "core/base/error.h"
#include "core/dict/leaf_scan.h"
#include "core/query/node_text.h"
#include "core/query/result_cache.h"
#include "core/query/subject.h"

namespace tdscope {
namespace {

constexpr std::string_view kStatisticsKind = "statistics";

LeafSummary unscanned(const Key& key, const Node& node) {
  LeafSummary summary{key, node.kind(), node.shape().value_or(Shape())};
  if (const Tensor* values = node.values()) {
    summary.dtype = values->dtype();
    summary.byteSize = values->byteSize();
  } else {
    summary.remark = oneLineText(node);
  }
  return summary;
}

}  // namespace

Statistics queryStatistics(const Dataset& dataset, const Selection& selection, const Job& job) {
  const Viewed viewed = Viewed::inAnyOrder(dataset, selection);
  return *cachedResult(viewed.resultKey(kStatisticsKind), [&] { return computeStatistics(viewed.values, job); });
}

std::shared_ptr<const Distribution> cachedDistribution(const Viewed& viewed, const Job& job) {
  auto found = cachedResult(
      viewed.resultKey("distribution"), [&] { return computeDistribution(viewed.values, job); },
      [](const Distribution& made) { return made.histogram.counts.size() * sizeof(std::int64_t); });
  (void)cachedResult(viewed.resultKey(kStatisticsKind), [&] { return found->statistics; });
  return found;
}

std::vector<Statistics> queryChannels(const Dataset& dataset, const Selection& selection, std::size_t axis,
                                      const Job& job, const std::function<void(std::vector<Statistics>)>& draft) {
  const Viewed viewed = axis == 0 ? Viewed::of(dataset, selection) : Viewed::inAnyOrder(dataset, selection);
  Index firstChannels(axis + 1, Slice{});
  firstChannels.back() = Slice{0, kMostChannels};
  const Tensor values = viewed.values[firstChannels];
  const auto compute = [&] {
    constexpr std::int64_t kDraftValues = 1 << 20;
    const std::int64_t draftRows = kDraftValues / std::max<std::int64_t>(asMatrix(values).size(1), 1);
    if (draft && axis > 0 && draftRows > 0 && Viewed::isLongScan(values))
      draft(computeChannelStatistics(values[{Slice{0, draftRows}}], axis));
    return computeChannelStatistics(values, axis, job);
  };
  return *cachedResult(viewed.resultKey("channels " + std::to_string(axis)), compute,
                       [](const std::vector<Statistics>& made) { return made.size() * sizeof(Statistics); });
}

std::vector<LeafSummary> listLeaves(const Dataset& dataset, const Selection& selection) {
  std::vector<LeafSummary> rows;
  forEachNode(resolve(dataset, inStoredOrder(dataset, selection).value_or(selection)), {},
              [&](const Key& key, const Node& node) {
                if (node.as<TensorDict>() == nullptr) rows.push_back(unscanned(key, node));
              });
  return rows;
}

void scanOverview(const Dataset& dataset, const Selection& selection, const Job& job,
                  const std::function<void(std::size_t, LeafSummary)>& report) {
  constexpr std::size_t kSparklineBins = 32;
  const Node dict = resolve(dataset, inStoredOrder(dataset, selection).value_or(selection));
  std::vector<Leaf> leaves;
  std::vector<std::size_t> places;
  std::size_t place = 0;
  forEachNode(dict, {}, [&](const Key& key, const Node& node) {
    if (node.values() != nullptr && node.values()->storage().kind != StorageKind::None) {
      leaves.push_back({key, *node.values()});
      places.push_back(place);
    }
    if (node.as<TensorDict>() == nullptr) ++place;
  });
  scanLeaves(leaves, job, [&](std::size_t i, const Job& part) {
    LeafSummary summary = unscanned(leaves[i].key, dict.at(leaves[i].key));
    try {
      // A small leaf is quicker to scan again than to keep, and thousands would crowd the rest out of the cache.
      const Tensor& values = leaves[i].values;
      const auto found = values.byteSize() < kMiB
                             ? std::make_shared<const Distribution>(computeDistribution(values, part))
                             : cachedDistribution(Viewed::plain(values), part);
      summary.distribution = {found->statistics, found->histogram.coarsened(kSparklineBins)};
    } catch (const Error& error) {
      summary.kind = NodeKind::Damaged;
      summary.remark = error.what();
    }
    report(places[i], std::move(summary));
  });
}

}  // namespace tdscope
