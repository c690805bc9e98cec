#include "core/query/scatter_query.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/query/result_cache.h"
#include "core/query/subject.h"
#include "core/query/viewed.h"

namespace tdscope {
namespace {

struct ColumnRanges {
  ValueRange usual;
  ValueRange all;
};

Viewed columnOf(const Dataset& dataset, const ColumnChoice& choice) {
  const Viewed viewed = Viewed::of(dataset, choice.selection);
  return {asMatrix(viewed.values)[{Slice{}, choice.column}],
          fmt::format("{} column {}", viewed.identity, choice.column)};
}

/// A little wider, so that no point sits on the frame, and never empty.
ValueRange withMargin(ValueRange range) {
  constexpr double kLargest = 1e249;  // as far as a plot's axis reaches
  range = {std::clamp(range.low, -kLargest, kLargest), std::clamp(range.high, -kLargest, kLargest)};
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

void addColumnSources(const Dataset& dataset, const TensorDict& dict, const Key& key, std::size_t most,
                      std::vector<ColumnSource>& sources) {
  for (const Entry& entry : dict.isStack() ? dict.stackedViews() : dict.entries()) {
    if (sources.size() == most) return;
    const Key own = childKey(key, entry.name);
    if (const auto* inner = entry.node.as<TensorDict>()) addColumnSources(dataset, *inner, own, most, sources);
    const auto* tensor = entry.node.as<Tensor>();
    if (tensor != nullptr && tensor->elementCount() > 0 && followsRows(dataset, own))
      sources.push_back({own, withLeading(tensor->shape(), 1, {})});
  }
}

}  // namespace

ScatterAnswer queryScatter(const Dataset& dataset, const ScatterRequest& request, const Job& job,
                           const std::function<void(ScatterAnswer)>& draft) {
  const Viewed x = columnOf(dataset, request.x);
  const Viewed y = columnOf(dataset, request.y);
  if (x.values.size(0) != y.values.size(0)) {
    throw Error(ErrorKind::Argument, fmt::format("columns of {} and {} values cannot be paired",
                                                 formatCount(x.values.size(0)), formatCount(y.values.size(0))));
  }
  if (draft && !request.window && (Viewed::isLongScan(x.values) || Viewed::isLongScan(y.values))) {
    const Tensor xs = sampledColumn(x.values, job);
    const Tensor ys = sampledColumn(y.values, job);
    const Index common{Slice{0, std::min(xs.size(0), ys.size(0))}};
    ScatterAnswer sampled = scatterOf(xs[common], ys[common], rangesOf(xs, {}), rangesOf(ys, {}), request, {});
    sampled.isSample = true;
    draft(std::move(sampled));
  }
  const auto cachedRanges = [&](const Viewed& column) {
    return *cachedResult(column.resultKey("column ranges"), [&] { return rangesOf(column.values, job.part(1, 6)); });
  };
  return scatterOf(x.values, y.values, cachedRanges(x), cachedRanges(y), request, job.part(4, 6));
}

Density::Point queryPair(const Dataset& dataset, const ScatterRequest& request, std::int64_t position) {
  const auto valueOf = [&](const ColumnChoice& choice) {
    return sampleValues(columnOf(dataset, choice).values[{position}], 1).front();
  };
  return {valueOf(request.x), valueOf(request.y), position};
}

std::vector<ColumnSource> listColumnSources(const Dataset& dataset, std::size_t most) {
  std::vector<ColumnSource> sources;
  addColumnSources(dataset, dataset.dict(), {}, most, sources);
  return sources;
}

}  // namespace tdscope
