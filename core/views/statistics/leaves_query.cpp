#include "core/views/statistics/leaves_query.h"

#include <chrono>
#include <mutex>

#include "core/analysis/histogram.h"
#include "core/base/error.h"
#include "core/dict/leaf_scan.h"
#include "core/dict/node_text.h"
#include "core/views/statistics/summary_query.h"

namespace tdscope {
namespace {

/// Hands finished leaves over a batch at a time, since a draft for each of 100,000 would cost more than their scans.
class ScannedBatches {
 public:
  explicit ScannedBatches(const std::function<void(std::vector<ScannedLeaf>)>& draft) : m_draft(draft) {}

  void add(ScannedLeaf leaf) {
    constexpr std::chrono::milliseconds kInterval{50};
    const std::lock_guard lock(m_mutex);
    m_waiting.push_back(std::move(leaf));
    if (Clock::now() - m_lastDraft >= kInterval) sendWaiting();
  }

  void flush() {
    const std::lock_guard lock(m_mutex);
    sendWaiting();
  }

  [[nodiscard]] std::vector<ScannedLeaf> takeRest() { return std::move(m_waiting); }

 private:
  using Clock = std::chrono::steady_clock;

  void sendWaiting() {
    if (!m_draft || m_waiting.empty()) return;
    m_draft(std::exchange(m_waiting, {}));
    m_lastDraft = Clock::now();
  }

  const std::function<void(std::vector<ScannedLeaf>)>& m_draft;
  std::mutex m_mutex;
  std::vector<ScannedLeaf> m_waiting;
  Clock::time_point m_lastDraft = Clock::now();
};

Distribution scanOneLeaf(const Tensor& values, std::size_t mostBins, const Job& job) {
  const auto coarsened = [&](const Distribution& found) {
    return Distribution{found.statistics, mostBins == 0 ? Histogram() : found.histogram.coarsened(mostBins)};
  };
  const auto scan = [&] {
    return mostBins == 0 ? Distribution{computeStatistics(values, job)} : computeDistribution(values, job);
  };
  // A small leaf is quicker to scan again than to keep, and thousands would crowd the rest out of the cache.
  const bool isSmall = values.byteSize() < kMiB;
  if (isSmall && job.scans().kept == nullptr) return coarsened(scan());
  const CachedView view = CachedView::plain(values);
  if (isSmall) {
    const auto prepared = keptResult<Distribution>(view.keptName(kDistributionResult), job);
    if (prepared) return coarsened(*prepared);
    const auto statistics =
        mostBins == 0 ? keptResult<Statistics>(view.keptName(kStatisticsResult), job) : std::nullopt;
    return statistics ? Distribution{*statistics} : coarsened(scan());
  }
  return mostBins == 0 ? Distribution{cachedStatistics(view, job)} : coarsened(*cachedDistribution(view, job));
}

}  // namespace

std::vector<LeafSummary> summariesOf(const Node& top) {
  std::vector<LeafSummary> summaries;
  forEachNode(top, {}, [&](const Key& key, const Node& node) {
    if (node.as<TensorDict>() != nullptr) return;
    LeafSummary& summary = summaries.emplace_back(LeafSummary{key, node.kind(), node.shape().value_or(Shape())});
    if (const Tensor* values = node.values()) {
      summary.dtype = values->dtype();
      summary.byteSize = values->byteSize();
      summary.hasStorage = values->storage().kind != StorageKind::None;
    } else {
      summary.remark = oneLineText(node);
    }
  });
  return summaries;
}

LeafList listLeaves(const Dataset& dataset, const LeafListRequest& request) {
  const Selection stored = inStoredOrder(dataset, request.selection).value_or(request.selection);
  return {stored, summariesOf(resolve(dataset, stored))};
}

std::vector<ScannedLeaf> scanEachLeaf(const Dataset& dataset, const LeafScanRequest& request, const Job& job,
                                      const std::function<void(std::vector<ScannedLeaf>)>& draft) {
  std::vector<Leaf> leaves;
  std::vector<std::size_t> places;
  std::size_t place = 0;
  const auto forEach = request.withStackedViews ? forEachListedNode : forEachNode;
  forEach(resolve(dataset, request.selection), {}, [&](const Key& /*key*/, const Node& node) {
    if (const Tensor* values = node.values()) {
      leaves.push_back({{}, *values});
      places.push_back(place);
    }
    if (node.as<TensorDict>() == nullptr) ++place;
  });

  std::int64_t bytes = 0;
  for (const Leaf& leaf : leaves) bytes = saturatingAdd(bytes, leaf.values.byteSize());
  if (bytes > CachedView::kLongScanBytes && job.scans().kept != nullptr) job.scans().kept->keepShortScans();

  ScannedBatches batches(draft);
  scanLeaves(leaves, job, [&](std::size_t i, const Job& part) {
    if (CachedView::isLongScan(leaves[i].values)) batches.flush();
    ScannedLeaf scanned{places[i]};
    try {
      scanned.distribution = scanOneLeaf(leaves[i].values, request.mostBins, part);
    } catch (const Error& error) {
      scanned.error = error.what();
    }
    batches.add(std::move(scanned));
  });
  return batches.takeRest();
}

}  // namespace tdscope
