#pragma once
#include <memory>
#include <string>

#include "core/base/budget_cache.h"

namespace tdscope {

/// What scans have found. All queries share it, under keys from Viewed::resultKey().
[[nodiscard]] BudgetCache& resultCache();

/// The result under `key`, which `compute` makes if the cache lacks it. `heapBytes` says what a result holds.
template <typename Compute, typename Measure>
[[nodiscard]] auto cachedResult(const std::string& key, const Compute& compute, const Measure& heapBytes) {
  using Result = decltype(compute());
  std::shared_ptr<const Result> result = resultCache().find<Result>(key);
  if (result) return result;
  result = std::make_shared<const Result>(compute());
  resultCache().store(key, result, static_cast<std::int64_t>(sizeof(Result) + heapBytes(*result)));
  return result;
}

template <typename Compute>
[[nodiscard]] auto cachedResult(const std::string& key, const Compute& compute) {
  return cachedResult(key, compute, [](const auto&) { return std::size_t{0}; });
}

}  // namespace tdscope
