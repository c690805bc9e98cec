#include "core/query/summary_query.h"

#include <cmath>

#include "core/base/error.h"
#include "core/dict/leaf_scan.h"
#include "core/query/node_text.h"
#include "core/query/result_cache.h"

namespace tdscope {
namespace {

constexpr std::string_view kStatisticsKind = "statistics";

std::shared_ptr<const Distribution> cachedDistribution(const Tensor& values, const Job& job) {
  BudgetCache& cache = resultCache();
  const std::string key = resultKey("distribution", values);
  if (auto known = cache.find<Distribution>(key)) return known;
  auto found = std::make_shared<const Distribution>(computeDistribution(values, job));
  cache.store(key, found, std::ssize(found->histogram.counts) * std::int64_t{sizeof(std::int64_t)});
  cache.store(resultKey(kStatisticsKind, values), std::make_shared<Statistics>(found->statistics), sizeof(Statistics));
  return found;
}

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
  const Tensor values = resolveValues(dataset, selection);
  const std::string key = resultKey(kStatisticsKind, values);
  if (const auto known = resultCache().find<Statistics>(key)) return *known;
  const Statistics found = computeStatistics(values, job);
  resultCache().store(key, std::make_shared<Statistics>(found), sizeof found);
  return found;
}

Distribution queryHistogram(const Dataset& dataset, const HistogramRequest& request, const Job& job) {
  const Tensor values = resolveValues(dataset, request.selection);
  const auto whole = cachedDistribution(values, job);
  if (!request.range) return {whole->statistics, whole->histogram.coarsened(request.mostBins)};
  auto [low, high] = *request.range;
  std::size_t bins = request.mostBins;
  if (isIntegral(values.dtype())) {  // bins of whole numbers, or some would hold one value more than others
    low = std::floor(low);
    const double width = std::ceil((std::floor(high) + 1 - low) / static_cast<double>(bins));
    bins = static_cast<std::size_t>(std::ceil((std::floor(high) + 1 - low) / width));
    high = low + width * static_cast<double>(bins);
    Histogram shifted = computeHistogram(values, low - 0.5, high - 0.5, bins, job);
    shifted.low = low;
    return {whole->statistics, shifted};
  }
  return {whole->statistics, computeHistogram(values, low, high, bins, job)};
}

std::vector<LeafSummary> listLeaves(const Dataset& dataset, const Selection& selection) {
  std::vector<LeafSummary> rows;
  forEachNode(resolve(dataset, selection), {}, [&](const Key& key, const Node& node) {
    if (node.as<TensorDict>() == nullptr) rows.push_back(unscanned(key, node));
  });
  return rows;
}

void scanOverview(const Dataset& dataset, const Selection& selection, const Job& job,
                  const std::function<void(std::size_t, LeafSummary)>& report) {
  constexpr std::size_t kSparklineBins = 32;
  const Node dict = resolve(dataset, selection);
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
      const auto found = cachedDistribution(leaves[i].values, part);
      summary.distribution = {found->statistics, found->histogram.coarsened(kSparklineBins)};
    } catch (const Error& error) {
      summary.kind = NodeKind::Damaged;
      summary.remark = error.what();
    }
    report(places[i], std::move(summary));
  });
}

}  // namespace tdscope
