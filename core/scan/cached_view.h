#pragma once
#include <string>
#include <string_view>

#include "core/base/budget_cache.h"
#include "core/dict/dataset.h"
#include "core/scan/kept_scans.h"
#include "core/scan/result_cache.h"

namespace tdscope {

/// The values that plots and statistics take from a selection, and a name for them that stays the same from one query
/// to the next, even where they are made when read.
struct CachedView {
  static constexpr std::int64_t kLongScanBytes = 32 * kMiB;

  Tensor values;
  SourcePtr source;      ///< Of the stored leaf that they come from.
  std::string identity;  ///< Which of its values they are.

  [[nodiscard]] static CachedView of(const Dataset& dataset, const Selection& selection);
  /// For a result that does not depend on the order of the rows, which is then the cheapest one.
  [[nodiscard]] static CachedView inAnyOrder(const Dataset& dataset, const Selection& selection);
  [[nodiscard]] static CachedView plain(const Tensor& values);

  /// Names a result of these values in the cache. `variant` tells apart several of one type. A reloaded dataset has new
  /// sources, and so new keys.
  template <typename Result>
  [[nodiscard]] CacheKey<Result> resultKey(std::string_view variant = {}) const {
    return CacheKey<Result>(std::string(variant) + '\0' + serialised(source->id(), source->version()) + identity);
  }

  // For results that are also kept on disk. No two types have the same `what`.

  [[nodiscard]] KeptName keptName(std::string_view what) const { return {source, std::string(what) + '\0' + identity}; }
  /// From the cache or a kept scan; null if it would take a scan.
  template <typename Result>
  [[nodiscard]] std::shared_ptr<const Result> known(std::string_view what, const Job& job) const {
    if (isReplayed(job)) return nullptr;
    if (auto cached = resultCache().find(resultKey<Result>(what))) return cached;
    const auto bytes = job.scans().kept != nullptr ? job.scans().kept->find(keptName(what)) : std::nullopt;
    if (!bytes) return nullptr;
    auto found = std::make_shared<const Result>(deserialised<Result>(*bytes));
    resultCache().store(resultKey<Result>(what), found, 2 * std::ssize(*bytes));
    return found;
  }
  /// As cachedResult(), where a kept scan may stand in for `scan`.
  template <typename Result, typename Scan, typename Measure>
  [[nodiscard]] std::shared_ptr<const Result> scanned(std::string_view what, const Job& job, const Scan& scan,
                                                      const Measure& heapBytes) const {
    const auto keptOrScan = [&] { return keptOrScanned<Result>(keptName(what), isLongScan(values), job, scan); };
    return cachedResult(resultKey<Result>(what), job, keptOrScan, heapBytes);
  }
  template <typename Result, typename Scan>
  [[nodiscard]] std::shared_ptr<const Result> scanned(std::string_view what, const Job& job, const Scan& scan) const {
    return scanned<Result>(what, job, scan, [](const Result&) { return std::size_t{0}; });
  }

  /// Whether reading all of it takes long enough for a draft to be worth showing.
  [[nodiscard]] static bool isLongScan(const Tensor& view) { return view.bounds().size() > kLongScanBytes; }
};

}  // namespace tdscope
