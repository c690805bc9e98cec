#pragma once
#include <string>

#include "core/base/budget_cache.h"
#include "core/base/function_ref.h"
#include "core/base/job.h"
#include "core/scan/kept_scans.h"

namespace tdscope {

/// What scans have found. All requests share it.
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

/// About how much memory a result holds beyond its own size.
template <typename Value>
[[nodiscard]] std::size_t heapBytesOf(const Value& value) {
  std::size_t bytes = 0;
  if constexpr (archive::List<Value>) {
    bytes = value.size() * sizeof(typename Value::value_type);
  } else if constexpr (std::is_aggregate_v<Value> && !std::ranges::range<Value>) {
    boost::pfr::for_each_field(value, [&](const auto& field) { bytes += heapBytesOf(field); });
  }
  return bytes;
}

/// The result under `key`, which `compute` makes if the cache lacks it. `heapBytes` says what a result holds.
///
/// Requests that want one result share one scan: the first computes, and the others wait for it. If it fails or is
/// cancelled, the next one computes.
template <typename Result, typename Compute, typename Measure = decltype(&heapBytesOf<Result>)>
[[nodiscard]] std::shared_ptr<const Result> cachedResult(const CacheKey<Result>& key, const Job& job,
                                                         const Compute& compute,
                                                         const Measure& heapBytes = &heapBytesOf<Result>) {
  const ScanClaim claim(key, job);
  if (auto found = resultCache().find(key)) return found;
  auto made = std::make_shared<const Result>(compute());
  resultCache().store(key, made, static_cast<std::int64_t>(sizeof(Result) + heapBytes(*made)));
  return made;
}

/// One scan's result in the two caches: this process's memory, and the kept scans if the job may use those. The scan
/// may be only a name, for something that is worked out from others.
template <typename Result>
class CachedScan {
 public:
  /// Throws Error if the input cannot be resolved.
  template <typename Input, typename Aggregate>
  CachedScan(ScanContext& context, const Scan<Input, Aggregate>& scan)
      : m_key{scan.input.origin(context), scanKeyOf(scan)}, m_job(context.job()), m_kept(m_job.scans().kept) {}

  /// From either; null if it would take a scan.
  [[nodiscard]] std::shared_ptr<const Result> find() const {
    if (auto cached = isInMemory() ? resultCache().find(memoryKey()) : nullptr) return cached;
    auto kept = findKept();
    if (!kept) return nullptr;
    auto found = std::make_shared<const Result>(std::move(*kept));
    if (isInMemory()) resultCache().store(memoryKey(), found, static_cast<std::int64_t>(heapBytesOf(*found)));
    return found;
  }
  [[nodiscard]] std::optional<Result> findKept() const {
    const auto bytes = m_kept != nullptr ? m_kept->find(m_key) : std::nullopt;
    return bytes ? std::optional(deserialised<Result>(*bytes)) : std::nullopt;
  }

  /// As cachedResult(), where a kept scan may stand in for `compute`. A long scan is kept.
  [[nodiscard]] std::shared_ptr<const Result> get(FunctionRef<Result()> compute) const {
    const auto keptOrComputed = [&] {
      if (auto kept = findKept()) return std::move(*kept);
      const bool keeps = m_kept != nullptr && m_kept->startKeeping(m_key);
      Result result = compute();
      if (keeps) m_kept->keep(m_key, serialised(result));
      return result;
    };
    return isInMemory() ? cachedResult(memoryKey(), m_job, keptOrComputed)
                        : std::make_shared<const Result>(keptOrComputed());
  }
  /// Returns once no other thread computes it.
  void wait() const { const ScanClaim claim(memoryKey(), m_job); }
  /// For `prepare`, whose files were checked before it began.
  void keep(const Result& result) const {
    if (m_kept != nullptr && m_kept->startKeeping(m_key)) m_kept->keep(m_key, serialised(result));
  }

  /// For what is not worth keeping on disk. A reloaded dataset has new sources, and so new keys.
  [[nodiscard]] CacheKey<Result> memoryKey() const {
    const auto& [source, details, isLong] = m_key.origin;
    return CacheKey<Result>(serialised(source->id(), source->version(), details) + m_key.scan);
  }

 private:
  [[nodiscard]] bool isInMemory() const { return m_key.origin.source != nullptr; }

  ResultKey m_key;
  Job m_job;
  KeptScans* m_kept;
};

template <typename Input, typename Aggregate>
CachedScan(ScanContext&, const Scan<Input, Aggregate>&) -> CachedScan<typename Aggregate::Result>;

}  // namespace tdscope
