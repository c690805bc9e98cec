#include "core/views/plots/range_query.h"

#include <array>

#include "core/scan/result_cache.h"
#include "core/views/statistics/summary_query.h"

namespace tdscope {

namespace {

struct SampledRangesOf {
  using Result = SampledRanges;

  std::int64_t runs = kUsualSampleRuns;

  [[nodiscard]] SampledRanges of(const Tensor& values, const Job& job) const {
    const std::vector<double> sample = sampleValues(values, runs, job);
    const std::vector<double> ends = quantilesOf(sample, std::array{0.01, 0.99});
    return {usualRange(sample), ends.empty() ? std::nullopt : std::optional(ValueRange{ends[0], ends[1]})};
  }
};

}  // namespace

SampledRanges querySampledRanges(const Dataset& dataset, const Selection& selection, const Job& job,
                                 std::int64_t runs) {
  ScanContext context(dataset, job);
  const Scan sample{LeafInput::inAnyOrder(dataset, selection), SampledRangesOf{runs}};
  const CachedScan cached(context, sample);
  if (const auto known = cached.find()) return *known;
  // A sample is no long scan, and so is kept only by prepareRanges().
  return *cachedResult(cached.memoryKey(), job,
                       [&] { return sample.aggregate.of(sample.input.resolve(context), job); });
}

void prepareRanges(ScanContext& context, const LeafInput& leaf) {
  CachedScan(context, Scan{leaf, SampledRangesOf()})
      .keep(SampledRangesOf().of(leaf.resolve(context), context.job().part(0, 1)));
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
