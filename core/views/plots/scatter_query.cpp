#include "core/views/plots/scatter_query.h"

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/scan/leaf_inputs.h"
#include "core/scan/scans.h"
#include "core/views/subject.h"

namespace tdscope {
namespace {

struct ColumnRanges {
  ValueRange usual;
  ValueRange all;
};

struct ColumnInput {
  LeafInput leaf;
  std::int64_t column = 0;

  [[nodiscard]] static ColumnInput of(const Dataset& dataset, const ColumnChoice& choice) {
    return {LeafInput::of(dataset, choice.selection), choice.column};
  }
  [[nodiscard]] Tensor resolve(ScanContext& context) const {
    return asMatrix(leaf.resolve(context))[{Slice{}, column}];
  }
  [[nodiscard]] ScanOrigin origin(ScanContext& context) const { return leaf.origin(context); }
};

struct ColumnPairInput {
  ColumnInput x;
  ColumnInput y;

  [[nodiscard]] std::pair<Tensor, Tensor> resolve(ScanContext& context) const {
    return {x.resolve(context), y.resolve(context)};
  }
};

struct ColumnExtremesOf {
  using Result = ExtremesGrid;

  [[nodiscard]] static ScanPlan<PartialExtremes> plan(const Tensor& column) {
    constexpr std::int64_t kCells = 2048;
    return planExtremes(asMatrix(column), ceilDiv(column.size(0), kCells), 1);
  }
};

/// A little wider, so that no point sits on the frame, and never empty.
ValueRange withMargin(ValueRange range) {
  range = {std::clamp(range.low, -kLargestPlotted, kLargestPlotted),
           std::clamp(range.high, -kLargestPlotted, kLargestPlotted)};
  const double margin =
      range.high > range.low ? (range.high - range.low) / 25 : std::max(std::abs(range.low) / 10, 0.5);
  return {range.low - margin, range.high + margin};
}

ColumnRanges rangesOf(const ExtremesGrid& grid) {
  const Extremes all = grid.overall();
  if (!all.hasFinite()) return {};
  return {withMargin(usualRange(grid.cells).value()), withMargin({all.min, all.max})};
}

Density frameOf(const ColumnRanges& x, const ColumnRanges& y, const ScatterRequest& request) {
  const auto [across, up] = request.window.value_or(std::pair{x.usual, y.usual});
  return {across, up, request.width, request.height};
}

Tensor sampledColumn(const Tensor& column, const Job& job) {
  // A column of wide rows has a page for each value, so it gets a smaller sample.
  const bool isSpread = column.bounds().size() / column.size(0) > kKiB;
  const std::vector<double> sample = sampleValues(column, isSpread ? 8 : kUsualSampleRuns, job);
  return Tensor::copyOf(std::as_bytes(std::span(sample)), DType::Float64, {std::ssize(sample)});
}

ScatterAnswer scatterOfSample(const Tensor& xs, const Tensor& ys, const ScatterRequest& request) {
  const ColumnRanges x = rangesOf(ColumnExtremesOf::plan(xs).run());
  const ColumnRanges y = rangesOf(ColumnExtremesOf::plan(ys).run());
  const Index common{Slice{0, std::min(xs.size(0), ys.size(0))}};
  ScatterAnswer answer{computeDensity(xs[common], ys[common], frameOf(x, y, request)), {x.all, y.all}};
  answer.isSample = true;
  return answer;
}

}  // namespace

ScatterAnswer queryScatter(const Dataset& dataset, const ScatterRequest& request, const Job& job,
                           const std::function<void(ScatterAnswer)>& draft) {
  ScanContext context(dataset, job);
  const ColumnPairInput pairs{ColumnInput::of(dataset, request.x), ColumnInput::of(dataset, request.y)};
  const auto [xs, ys] = pairs.resolve(context);
  if (xs.size(0) != ys.size(0)) {
    throw Error(ErrorKind::Argument, fmt::format("columns of {} and {} values cannot be paired",
                                                 formatCount(xs.size(0)), formatCount(ys.size(0))));
  }
  if (draft && !request.window && (isLongScan(xs) || isLongScan(ys)))
    draft(scatterOfSample(sampledColumn(xs, job), sampledColumn(ys, job), request));
  const bool isOneColumn = serialised(pairs.x) == serialised(pairs.y);
  ColumnRanges x;
  ColumnRanges y;
  runScans(context, job.part(1, 6), [&](const Scans& scans) {
    const auto add = [&](const ColumnInput& column, ColumnRanges& ranges) {
      scans.add<Caching::Cached>(Scan{column, ColumnExtremesOf()},
                                 [&ranges](const ExtremesGrid& grid, const Scans&) { ranges = rangesOf(grid); });
    };
    add(pairs.x, x);
    if (!isOneColumn) add(pairs.y, y);
  });
  if (isOneColumn) y = x;
  return {runScan(context, Scan{pairs, DensityOf{frameOf(x, y, request)}}, job.part(4, 6)), {x.all, y.all}};
}

Density::Point queryPair(const Dataset& dataset, const PairRequest& request) {
  ScanContext context(dataset, {});
  const auto valueOf = [&](const ColumnChoice& choice) {
    return sampleValues(ColumnInput::of(dataset, choice).resolve(context)[{request.position}], 1).front();
  };
  return {valueOf(request.x), valueOf(request.y), request.position};
}

}  // namespace tdscope
