#pragma once
#include <string>

#include "core/base/budget_cache.h"
#include "core/base/job.h"
#include "core/base/shared_scan.h"

namespace tdscope {

/// What scans have found. All queries share it, under keys from CachedView::resultKey().
[[nodiscard]] BudgetCache& resultCache();

/// The sole right to compute one result. Making it waits while another thread has that right, and throws Cancelled if
/// the job is stopped meanwhile.
class ScanClaim {
 public:
  template <typename Result>
  ScanClaim(const CacheKey<Result>& key, const Job& job) : m_key(key.text()) {
    acquire(job);
  }
  ScanClaim(const ScanClaim&) = delete;
  ScanClaim& operator=(const ScanClaim&) = delete;
  ~ScanClaim();

 private:
  void acquire(const Job& job) const;

  std::string m_key;
};

/// The result under `key`, which `compute` makes if the cache lacks it. `heapBytes` says what a result holds.
///
/// Requests that want one result share one scan: the first computes, and the others wait for it. If it fails or is
/// cancelled, the next one computes.
template <typename Result, typename Compute, typename Measure>
[[nodiscard]] std::shared_ptr<const Result> cachedResult(const CacheKey<Result>& key, const Job& job,
                                                         const Compute& compute, const Measure& heapBytes) {
  std::optional<ScanClaim> claim;
  if (!isReplayed(job)) {
    claim.emplace(key, job);
    if (auto found = resultCache().find(key)) return found;
  }
  auto made = std::make_shared<const Result>(compute());
  resultCache().store(key, made, static_cast<std::int64_t>(sizeof(Result) + heapBytes(*made)));
  return made;
}

template <typename Result, typename Compute>
[[nodiscard]] std::shared_ptr<const Result> cachedResult(const CacheKey<Result>& key, const Job& job,
                                                         const Compute& compute) {
  return cachedResult(key, job, compute, [](const Result&) { return std::size_t{0}; });
}

}  // namespace tdscope
