#include "core/views/statistics/leaves_query.h"

#include <atomic>
#include <chrono>
#include <mutex>

#include "core/analysis/distribution.h"
#include "core/base/error.h"
#include "core/dict/leaf_scan.h"
#include "core/dict/node_text.h"
#include "core/scan/leaf_inputs.h"
#include "core/scan/scans.h"

namespace tdscope {
namespace {

/// Hands finished leaves over a batch at a time, since a draft for each of 100,000 would cost more than their scans.
class ScannedBatches {
 public:
  explicit ScannedBatches(const std::function<void(std::vector<ScannedLeaf>)>& draft) : m_draft(draft) {}

  /// `isUrgent` if the next may be long in coming.
  void add(ScannedLeaf leaf, bool isUrgent) {
    constexpr std::chrono::milliseconds kInterval{50};
    const std::lock_guard lock(m_mutex);
    m_waiting.push_back(std::move(leaf));
    if (isUrgent || Clock::now() - m_lastDraft >= kInterval) sendWaiting();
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

/// With no histogram unless `wantsBins`.
template <typename Then>
void addLeafScan(const Scans& scans, const ListedLeafInput& leaf, std::int64_t byteSize, bool wantsBins,
                 const Then& then) {
  const auto withStatistics = [then](const Statistics& found, const Scans&) { then(Distribution{found}); };
  const auto withDistribution = [then](const Distribution& found, const Scans&) { then(found); };
  ScanContext& context = scans.context();
  // A small leaf is quicker to scan again than to cache, and thousands would crowd the rest out.
  const bool isSmall = byteSize < kMiB;
  KeptScans* kept = context.job().scans().kept;
  const auto input = !isSmall || (kept != nullptr && kept->hasAny()) ? leaf.byKey(context) : std::nullopt;
  if (input && isSmall) {
    if (const auto prepared = CachedScan(context, Scan{*input, DistributionOf()}).findKept()) return then(*prepared);
    const auto statistics = wantsBins ? std::nullopt : CachedScan(context, Scan{*input, StatisticsOf()}).findKept();
    if (statistics) return then(Distribution{*statistics});
  } else if (input) {
    if (wantsBins) return scans.add<Caching::Cached>(Scan{*input, DistributionOf()}, withDistribution);
    if (const auto known = CachedScan(context, Scan{*input, DistributionOf()}).find()) return then(*known);
    return scans.add<Caching::Cached>(Scan{*input, StatisticsOf()}, withStatistics);
  }
  if (wantsBins) return scans.add(Scan{leaf, DistributionOf()}, withDistribution);
  scans.add(Scan{leaf, StatisticsOf()}, withStatistics);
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
  ScanContext context(dataset, job);
  const ListedLeaves list{request.selection, request.withStackedViews};
  const ListedLeaves::Made& listed = context.get(list);
  const auto isLarge = [&](std::size_t i) { return listed.leaves[i].values.byteSize() >= kLargeTaskBytes; };
  std::int64_t bytes = 0;
  std::atomic<std::size_t> smallLeft = 0;
  for (std::size_t i = 0; i < listed.leaves.size(); ++i) {
    bytes = saturatingAdd(bytes, listed.leaves[i].values.byteSize());
    smallLeft += isLarge(i) ? 0 : 1;
  }
  const bool isLong = bytes > kLongScanBytes;
  if (isLong && job.scans().kept != nullptr) job.scans().kept->keepShortScans();

  ScannedBatches batches(draft);
  const auto report = [&](std::size_t i, const Distribution& found, std::string error) {
    const Histogram bins = request.mostBins == 0 ? Histogram() : found.histogram.coarsened(request.mostBins);
    // The large leaves are scanned last.
    batches.add({listed.places[i], {found.statistics, bins}, std::move(error)},
                (isLarge(i) || --smallLeft == 0) && isLong);
  };
  const std::vector<double> shares = sharesOfLeaves(listed.leaves);
  runScans(context, job, [&](const Scans& scans) {
    for (std::size_t i = 0; i < listed.leaves.size(); ++i) {
      job.checkpoint();
      scans.part(shares[i], 1)
          .catching([&report, i](const Error& error) { report(i, {}, error.what()); },
                    [&](const Scans& own) {
                      addLeafScan(own, {list, i}, listed.leaves[i].values.byteSize(), request.mostBins > 0,
                                  [&report, i](const Distribution& found) { report(i, found, {}); });
                    });
    }
  });
  return batches.takeRest();
}

}  // namespace tdscope
