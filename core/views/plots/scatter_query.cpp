#include "core/views/plots/scatter_query.h"

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/scan/cached_view.h"
#include "core/scan/result_cache.h"
#include "core/views/subject.h"

namespace tdscope {
namespace {

struct ColumnRanges {
  ValueRange usual;
  ValueRange all;
};

CachedView columnOf(const Dataset& dataset, const ColumnChoice& choice) {
  const CachedView view = CachedView::of(dataset, choice.selection);
  return {asMatrix(view.values)[{Slice{}, choice.column}], view.source,
          fmt::format("{} column {}", view.identity, choice.column)};
}

/// A little wider, so that no point sits on the frame, and never empty.
ValueRange withMargin(ValueRange range) {
  range = {std::clamp(range.low, -kLargestPlotted, kLargestPlotted),
           std::clamp(range.high, -kLargestPlotted, kLargestPlotted)};
  const double margin =
      range.high > range.low ? (range.high - range.low) / 25 : std::max(std::abs(range.low) / 10, 0.5);
  return {range.low - margin, range.high + margin};
}

ColumnRanges rangesOf(const Tensor& column, const Job& job) {
  constexpr std::int64_t kCells = 2048;
  const ExtremesGrid grid = computeExtremes(asMatrix(column), ceilDiv(column.size(0), kCells), 1, job);
  const Extremes all = grid.overall();
  if (!all.hasFinite()) return {};
  return {withMargin(usualRange(grid.cells).value()), withMargin({all.min, all.max})};
}

ScatterAnswer scatterOf(const Tensor& xs, const Tensor& ys, const ColumnRanges& x, const ColumnRanges& y,
                        const ScatterRequest& request, const Job& job) {
  const auto [across, up] = request.window.value_or(std::pair{x.usual, y.usual});
  return {computeDensity(xs, ys, {across, up, request.width, request.height}, job), {x.all, y.all}};
}

Tensor sampledColumn(const Tensor& column, const Job& job) {
  // A column of wide rows has a page for each value, so it gets a smaller sample.
  const bool isSpread = column.bounds().size() / column.size(0) > kKiB;
  const std::vector<double> sample = sampleValues(column, isSpread ? 8 : kUsualSampleRuns, job);
  return Tensor::copyOf(std::as_bytes(std::span(sample)), DType::Float64, {std::ssize(sample)});
}

}  // namespace

ScatterAnswer queryScatter(const Dataset& dataset, const ScatterRequest& request, const Job& job,
                           const std::function<void(ScatterAnswer)>& draft) {
  const CachedView x = columnOf(dataset, request.x);
  const CachedView y = columnOf(dataset, request.y);
  if (x.values.size(0) != y.values.size(0)) {
    throw Error(ErrorKind::Argument, fmt::format("columns of {} and {} values cannot be paired",
                                                 formatCount(x.values.size(0)), formatCount(y.values.size(0))));
  }
  if (draft && !request.window && (CachedView::isLongScan(x.values) || CachedView::isLongScan(y.values))) {
    const Tensor xs = sampledColumn(x.values, job);
    const Tensor ys = sampledColumn(y.values, job);
    const Index common{Slice{0, std::min(xs.size(0), ys.size(0))}};
    ScatterAnswer sampled = scatterOf(xs[common], ys[common], rangesOf(xs, {}), rangesOf(ys, {}), request, {});
    sampled.isSample = true;
    draft(std::move(sampled));
  }
  const auto cachedRanges = [&](const CachedView& column) {
    return *column.scanned<ColumnRanges>("column ranges", job, [&] { return rangesOf(column.values, job.part(1, 6)); });
  };
  return scatterOf(x.values, y.values, cachedRanges(x), cachedRanges(y), request, job.part(4, 6));
}

Density::Point queryPair(const Dataset& dataset, const PairRequest& request) {
  const auto valueOf = [&](const ColumnChoice& choice) {
    return sampleValues(columnOf(dataset, choice).values[{request.position}], 1).front();
  };
  return {valueOf(request.x), valueOf(request.y), request.position};
}

}  // namespace tdscope
