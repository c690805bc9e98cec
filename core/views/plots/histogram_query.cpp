#include "core/views/plots/histogram_query.h"

#include <cmath>
#include <numeric>

#include "core/scan/cached_view.h"
#include "core/scan/result_cache.h"
#include "core/views/plots/range_query.h"
#include "core/views/statistics/masks.h"
#include "core/views/statistics/summary_query.h"

namespace tdscope {
namespace {

constexpr std::string_view kOutlookResult = "outlook";
constexpr std::size_t kFineBins = 2048;
constexpr std::int64_t kMostSortedValues = 1 << 18;

/// What holds for every range and number of bins.
struct HistogramRange {
  Statistics statistics;
  BoundedHistogram bins;
  std::vector<double> quantiles;
  bool quantilesAreExact = true;
};

BoundedHistogram countWithin(const Tensor& values, bool integral, ValueRange range, std::size_t mostBins,
                             const Job& job) {
  if (!integral) return computeBoundedHistogram(values, range.low, range.high, mostBins, job);
  // Bins of whole numbers, or some would hold one value more than others.
  const double low = std::floor(range.low);
  const double length = std::floor(range.high) + 1 - low;
  const double width = std::ceil(length / static_cast<double>(mostBins));
  const double bins = std::min(std::ceil(length / width), static_cast<double>(mostBins));
  BoundedHistogram counted =
      computeBoundedHistogram(values, low - 0.5, low + width * bins - 0.5, static_cast<std::size_t>(bins), job);
  counted.inside.low = low;
  return counted;
}

/// The part of `all` that is worth drawing. A sample misses the ends of the tails, so they get room beyond its range.
ValueRange withoutOutliers(ValueRange all, ValueRange sampled) {
  constexpr double kFarWidths = 8;
  const double width = sampled.high - sampled.low;
  if (!(width > 0) || !std::isfinite(width * kFarWidths)) return all;
  return {all.low < sampled.low - kFarWidths * width ? sampled.low - width / 4 : all.low,
          all.high > sampled.high + kFarWidths * width ? sampled.high + width / 4 : all.high};
}

/// Exact where each bin is one whole number. Beyond the bins, all that is known is `all`.
double quantileFromBins(const BoundedHistogram& bins, bool unitBins, ValueRange all, std::int64_t finite,
                        double fraction) {
  const auto nth = [&](std::int64_t place) {
    place -= bins.below;
    if (place < 0) return all.low;
    for (std::size_t bin = 0; bin < bins.inside.counts.size(); ++bin) {
      const std::int64_t here = bins.inside.counts[bin];
      const double share = unitBins ? 0 : (static_cast<double>(place) + 0.5) / static_cast<double>(here);
      if (place < here) return std::clamp(bins.inside.edge(bin) + share * bins.inside.width, all.low, all.high);
      place -= here;
    }
    return all.high;
  };
  const double place = fraction * static_cast<double>(finite - 1);
  const auto below = static_cast<std::int64_t>(place);
  return std::lerp(nth(below), nth(std::min(below + 1, finite - 1)), place - std::floor(place));
}

HistogramRange survey(const Tensor& values, bool integral, const Distribution& whole, const Job& job) {
  HistogramRange outlook{whole.statistics, {whole.histogram}};
  const Statistics& stats = whole.statistics;
  if (!stats.finite) return outlook;
  const ValueRange all{toDouble(stats.finite->min), toDouble(stats.finite->max)};
  const bool isSmall = stats.count <= kMostSortedValues;
  const std::vector<double> sample =
      sampleValues(values, isSmall ? kMostSortedValues / kSampleRunLength : kUsualSampleRuns, job);
  const ValueRange usual = withoutOutliers(all, usualRange(sample).value_or(all));
  if (usual != all) outlook.bins = countWithin(values, integral, usual, kFineBins, job);
  if (isSmall) {
    outlook.quantiles = quantilesOf(sample, kShownQuantiles);
    return outlook;
  }
  const bool unitBins = integral && outlook.bins.inside.width == 1;
  const std::int64_t finite = stats.count - stats.nan - stats.inf;
  for (const double fraction : kShownQuantiles)
    outlook.quantiles.push_back(quantileFromBins(outlook.bins, unitBins, all, finite, fraction));
  outlook.quantilesAreExact =
      all.low == all.high || (unitBins && outlook.bins.below + outlook.bins.above < finite / 200);
  return outlook;
}

/// The bins that were asked for.
struct Binning {
  std::size_t mostBins = 0;
  std::optional<ValueRange> range;  // empty for the automatic one
};

Binning binningOf(const Dataset& dataset, const HistogramRequest& request, const Tensor& values, const Job& job) {
  if (request.range.mode == RangeMode::Automatic) return {request.mostBins};
  const auto range = request.mask.empty()
                         ? queryRange(dataset, {request.selection, request.range}, job)
                         : queryRange({.root = TensorDict({}, {{"kept", values}})}, {{{"kept"}}, request.range}, job);
  if (!range) return {request.mostBins};
  const auto plottable = [](double end) { return std::clamp(end, -kLargestPlotted, kLargestPlotted); };
  return {request.mostBins, ValueRange{plottable(range->low), plottable(range->high)}};
}

HistogramAnswer answerFrom(const HistogramRange& outlook, const Tensor& values, bool integral, const Binning& request,
                           const Job& job) {
  HistogramAnswer answer{outlook.statistics, outlook.bins, outlook.quantiles, outlook.quantilesAreExact};
  if (request.range && request.range->low < request.range->high) {
    answer.bins = countWithin(values, integral, *request.range, request.mostBins, job);
  } else {
    answer.bins.inside = outlook.bins.inside.coarsened(request.mostBins);
  }
  return answer;
}

HistogramAnswer answerFromSample(const Tensor& values, const Binning& request, const Job& job) {
  const std::vector<double> sample = sampleValues(values, kUsualSampleRuns, job);
  const Tensor drawn = Tensor::copyOf(std::as_bytes(std::span(sample)), DType::Float64, {std::ssize(sample)});
  const bool integral = isIntegral(values.dtype());
  Distribution whole = computeDistribution(drawn);
  if (const auto& finite = whole.statistics.finite; finite && integral)
    whole.histogram = countWithin(drawn, true, {toDouble(finite->min), toDouble(finite->max)}, kFineBins, {}).inside;
  HistogramAnswer answer = answerFrom(survey(drawn, integral, whole, {}), drawn, integral, request, {});
  answer.quantilesAreExact = false;
  answer.isSample = true;
  return answer;
}

}  // namespace

HistogramAnswer queryHistogram(const Dataset& dataset, const HistogramRequest& request, const Job& job,
                               const std::function<void(HistogramAnswer)>& draft) {
  const CachedView view = request.mask.empty() ? CachedView::inAnyOrder(dataset, request.selection)
                                               : maskedView(dataset, request.selection, request.mask, job.part(0, 1));
  const Tensor& values = view.values;
  const bool integral = isIntegral(values.dtype());
  const Binning binning = binningOf(dataset, request, values, job);
  if (draft && CachedView::isLongScan(values) && !view.known<HistogramRange>(kOutlookResult, job))
    draft(answerFromSample(values, binning, job));
  const auto outlook = view.scanned<HistogramRange>(
      kOutlookResult, job, [&] { return survey(values, integral, *cachedDistribution(view, job), job); },
      [](const HistogramRange& found) { return found.bins.inside.counts.size() * sizeof(std::int64_t); });
  return answerFrom(*outlook, values, integral, binning, job);
}

void prepareHistogram(const CachedView& view, const Distribution& whole, const Job& job) {
  (void)keptOrScanned<HistogramRange>(view.keptName(kOutlookResult), true, job,
                                      [&] { return survey(view.values, isIntegral(view.values.dtype()), whole, job); });
}

}  // namespace tdscope
