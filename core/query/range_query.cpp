#include "core/query/range_query.h"

#include <array>

#include "core/query/cached_view.h"
#include "core/query/result_cache.h"
#include "core/query/summary_query.h"

namespace tdscope {

SampledRanges querySampledRanges(const Dataset& dataset, const Selection& selection, const Job& job,
                                 std::int64_t runs) {
  const CachedView view = CachedView::inAnyOrder(dataset, selection);
  return *cachedResult(view.resultKey<SampledRanges>(std::to_string(runs)), job, [&] {
    const std::vector<double> sample = sampleValues(view.values, runs, job);
    const std::vector<double> ends = quantilesOf(sample, std::array{0.01, 0.99});
    return SampledRanges{usualRange(sample), ends.empty() ? std::nullopt : std::optional(ValueRange{ends[0], ends[1]})};
  });
}

std::optional<ValueRange> queryRange(const Dataset& dataset, const RangeRequest& request, const Job& job) {
  const auto& [selection, choice] = request;
  switch (choice.mode) {
    case RangeMode::Automatic: return querySampledRanges(dataset, selection, job).usual;
    case RangeMode::Percentile: return querySampledRanges(dataset, selection, job).percentile;
    case RangeMode::Manual: return choice.manual;
    case RangeMode::Full: break;
  }
  const auto finite = queryStatistics(dataset, {selection}, job).finite;
  return finite ? std::optional(ValueRange{toDouble(finite->min), toDouble(finite->max)}) : std::nullopt;
}

}  // namespace tdscope
