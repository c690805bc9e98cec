#include "core/views/plots/histogram_query.h"

#include <cmath>

#include "core/analysis/histogram.h"
#include "core/views/plots/range_query.h"
#include "core/views/statistics/masks.h"

namespace tdscope {

namespace {

constexpr std::size_t kFineBins = 2048;
constexpr std::int64_t kMostSortedValues = 1 << 18;

/// What holds for every range and number of bins.
struct HistogramRange {
  Statistics statistics;
  BoundedHistogram bins;
  std::vector<double> quantiles;
  bool quantilesAreExact = true;
};

struct HistogramRangeOf {
  using Result = HistogramRange;
};

template <typename Input, typename Then>
void addCountWithin(const Scans& scans, const Input& input, bool integral, ValueRange range, std::size_t mostBins,
                    Then then) {
  BoundedHistogramOf aggregate{range.low, range.high, mostBins};
  const double low = std::floor(range.low);
  if (integral) {  // each bin has as many integers as any other
    const double length = std::floor(range.high) + 1 - low;
    const double width = std::ceil(length / static_cast<double>(mostBins));
    const double bins = std::min(std::ceil(length / width), static_cast<double>(mostBins));
    aggregate = {low - 0.5, low + width * bins - 0.5, static_cast<std::size_t>(bins)};
  }
  scans.add(Scan{input, aggregate}, [=](BoundedHistogram counted, const Scans&) {
    if (integral) counted.inside.low = low;
    then(std::move(counted));
  });
}

template <typename Input>
BoundedHistogram countWithin(ScanContext& context, const Input& input, bool integral, ValueRange range,
                             std::size_t mostBins) {
  BoundedHistogram result;
  runScans(context, context.job(), [&](const Scans& scans) {
    addCountWithin(scans, input, integral, range, mostBins,
                   [&](BoundedHistogram counted) { result = std::move(counted); });
  });
  return result;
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

/// Reads the values again only if a few lie far from the rest. Otherwise `then` is called at once.
template <typename Input, typename Then>
void addRangeScan(const Scans& scans, const Input& input, bool integral, const Distribution& whole, Then then) {
  const Statistics& stats = whole.statistics;
  if (!stats.finite) return then(HistogramRange{stats, {whole.histogram}});
  const ValueRange all{toDouble(stats.finite->min), toDouble(stats.finite->max)};
  const bool isSmall = stats.count <= kMostSortedValues;
  const std::vector<double> sample = sampleValues(
      input.resolve(scans.context()), isSmall ? kMostSortedValues / kSampleRunLength : kUsualSampleRuns, scans.job());
  const auto finish = [=, sorted = isSmall ? quantilesOf(sample, kShownQuantiles)
                                           : std::vector<double>()](BoundedHistogram bins) {
    HistogramRange found{stats, std::move(bins), sorted};
    if (isSmall) return then(found);
    const bool unitBins = integral && found.bins.inside.width == 1;
    const std::int64_t finite = stats.count - stats.nan - stats.inf;
    for (const double fraction : kShownQuantiles)
      found.quantiles.push_back(quantileFromBins(found.bins, unitBins, all, finite, fraction));
    found.quantilesAreExact = all.low == all.high || (unitBins && found.bins.below + found.bins.above < finite / 200);
    then(found);
  };
  const ValueRange usual = withoutOutliers(all, usualRange(sample).value_or(all));
  if (usual == all) return finish({whole.histogram});
  addCountWithin(scans, input, integral, usual, kFineBins, finish);
}

template <typename Input>
HistogramRange findRange(ScanContext& context, const Input& input, bool integral, const Distribution& whole) {
  HistogramRange result;
  runScans(context, context.job(), [&](const Scans& scans) {
    addRangeScan(scans, input, integral, whole, [&](const HistogramRange& found) { result = found; });
  });
  return result;
}

/// The bins that were asked for.
struct Binning {
  std::size_t mostBins = 0;
  std::optional<ValueRange> range;  // empty for the automatic one
};

/// For values that are no leaf of a dataset.
struct LoneValues {
  Dataset dataset;
  LeafInput input{{{"values"}}};

  explicit LoneValues(const Tensor& values) : dataset{.root = TensorDict({}, {{"values", values}})} {}
};

std::optional<ValueRange> chosenRange(ScanContext& context, const LeafInput& leaf, const RangeChoice& choice) {
  return queryRange(context.dataset(), {leaf.selection, choice}, context.job());
}

std::optional<ValueRange> chosenRange(ScanContext& context, const MaskedInput& masked, const RangeChoice& choice) {
  if (choice.mode != RangeMode::Full) {
    const LoneValues kept(masked.resolve(context));
    return queryRange(kept.dataset, {kept.input.selection, choice}, context.job());
  }
  const auto finite =
      runScan<Caching::Cached>(context, Scan{masked, DistributionOf()}, context.job()).statistics.finite;
  return finite ? std::optional(ValueRange{toDouble(finite->min), toDouble(finite->max)}) : std::nullopt;
}

template <typename Input>
HistogramAnswer answerFrom(const HistogramRange& found, ScanContext& context, const Input& input, bool integral,
                           const Binning& request) {
  HistogramAnswer answer{found.statistics, found.bins, found.quantiles, found.quantilesAreExact};
  if (request.range && request.range->low < request.range->high) {
    answer.bins = countWithin(context, input, integral, *request.range, request.mostBins);
  } else {
    answer.bins.inside = found.bins.inside.coarsened(request.mostBins);
  }
  return answer;
}

HistogramAnswer answerFromSample(const Tensor& values, const Binning& request, const Job& job) {
  const std::vector<double> sample = sampleValues(values, kUsualSampleRuns, job);
  const LoneValues drawn(Tensor::copyOf(std::as_bytes(std::span(sample)), DType::Float64, {std::ssize(sample)}));
  ScanContext context(drawn.dataset, {});
  const bool integral = isIntegral(values.dtype());
  Distribution whole = computeDistribution(drawn.input.resolve(context));
  if (const auto& finite = whole.statistics.finite; finite && integral)
    whole.histogram =
        countWithin(context, drawn.input, true, {toDouble(finite->min), toDouble(finite->max)}, kFineBins).inside;
  HistogramAnswer answer =
      answerFrom(findRange(context, drawn.input, integral, whole), context, drawn.input, integral, request);
  answer.quantilesAreExact = false;
  answer.isSample = true;
  return answer;
}

template <typename Input>
HistogramAnswer histogramOf(ScanContext& context, const Input& input, const HistogramRequest& request,
                            const std::function<void(HistogramAnswer)>& draft) {
  const Tensor& values = input.resolve(context);
  const bool integral = isIntegral(values.dtype());
  Binning binning{request.mostBins};
  if (const auto range =
          request.range.mode != RangeMode::Automatic ? chosenRange(context, input, request.range) : std::nullopt) {
    const auto plottable = [](double end) { return std::clamp(end, -kLargestPlotted, kLargestPlotted); };
    binning.range = {plottable(range->low), plottable(range->high)};
  }
  const CachedScan cached(context, Scan{input, HistogramRangeOf()});
  if (draft && isLongScan(values) && !cached.find()) draft(answerFromSample(values, binning, context.job()));
  const auto found = cached.get([&] {
    return findRange(context, input, integral,
                     runScan<Caching::Cached>(context, Scan{input, DistributionOf()}, context.job()));
  });
  return answerFrom(*found, context, input, integral, binning);
}

}  // namespace

HistogramAnswer queryHistogram(const Dataset& dataset, const HistogramRequest& request, const Job& job,
                               const std::function<void(HistogramAnswer)>& draft) {
  ScanContext context(dataset, job);
  const LeafInput leaf = LeafInput::inAnyOrder(dataset, request.selection);
  return request.mask.empty() ? histogramOf(context, leaf, request, draft)
                              : histogramOf(context, MaskedInput{leaf, request.mask}, request, draft);
}

void prepareHistogram(const Scans& scans, const LeafInput& leaf, const Distribution& whole) {
  const CachedScan cached(scans.context(), Scan{leaf, HistogramRangeOf()});
  addRangeScan(scans, leaf, isIntegral(leaf.resolve(scans.context()).dtype()), whole,
               [cached](const HistogramRange& found) { cached.keep(found); });
}

}  // namespace tdscope
