#include "core/query/range_query.h"

#include <array>

#include "core/query/result_cache.h"
#include "core/query/summary_query.h"
#include "core/query/viewed.h"

namespace tdscope {

SampledRanges querySampledRanges(const Dataset& dataset, const Selection& selection, const Job& job,
                                 std::int64_t runs) {
  const Viewed viewed = Viewed::inAnyOrder(dataset, selection);
  return *cachedResult(viewed.resultKey("ranges of " + std::to_string(runs)), [&] {
    const std::vector<double> sample = sampleValues(viewed.values, runs, job);
    const std::vector<double> ends = quantilesOf(sample, std::array{0.01, 0.99});
    return SampledRanges{usualRange(sample), ends.empty() ? std::nullopt : std::optional(ValueRange{ends[0], ends[1]})};
  });
}

std::optional<ValueRange> queryRange(const Dataset& dataset, const Selection& selection, const RangeChoice& choice,
                                     const Job& job) {
  switch (choice.mode) {
    case RangeMode::Automatic: return querySampledRanges(dataset, selection, job).usual;
    case RangeMode::Percentile: return querySampledRanges(dataset, selection, job).percentile;
    case RangeMode::Manual: return choice.manual;
    case RangeMode::Full: break;
  }
  const auto finite = queryStatistics(dataset, selection, job).finite;
  return finite ? std::optional(ValueRange{toDouble(finite->min), toDouble(finite->max)}) : std::nullopt;
}

}  // namespace tdscope
