#include "core/views/plots/range_query.h"

#include <array>

#include "core/scan/cached_view.h"
#include "core/scan/result_cache.h"
#include "core/views/statistics/summary_query.h"

namespace tdscope {

namespace {

std::string rangesResult(std::int64_t runs) { return "ranges " + std::to_string(runs); }

SampledRanges sampleRanges(const Tensor& values, std::int64_t runs, const Job& job) {
  const std::vector<double> sample = sampleValues(values, runs, job);
  const std::vector<double> ends = quantilesOf(sample, std::array{0.01, 0.99});
  return {usualRange(sample), ends.empty() ? std::nullopt : std::optional(ValueRange{ends[0], ends[1]})};
}

}  // namespace

SampledRanges querySampledRanges(const Dataset& dataset, const Selection& selection, const Job& job,
                                 std::int64_t runs) {
  const CachedView view = CachedView::inAnyOrder(dataset, selection);
  // A sample is no long scan, and so is kept only by prepareRanges().
  if (const auto known = view.known<SampledRanges>(rangesResult(runs), job)) return *known;
  return *cachedResult(view.resultKey<SampledRanges>(rangesResult(runs)), job,
                       [&] { return sampleRanges(view.values, runs, job); });
}

void prepareRanges(const CachedView& view, const Job& job) {
  (void)keptOrScanned<SampledRanges>(view.keptName(rangesResult(kUsualSampleRuns)), true, job,
                                     [&] { return sampleRanges(view.values, kUsualSampleRuns, job); });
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
