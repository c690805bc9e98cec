#include "core/views/plots/grid_query.h"

#include <bit>

#include "core/analysis/moving_average.h"
#include "core/scan/result_cache.h"
#include "core/tensor/reading/storage_order.h"
#include "core/tensor/reshape.h"
#include "core/views/plots/range_query.h"
#include "core/views/subject.h"

namespace tdscope {
namespace {

constexpr std::int64_t kSummaryCells = std::int64_t{1} << 18;
constexpr std::int64_t kSummaryWidth = 512;

/// Steps are powers of two, so that the cells of every zoom nest in those of the next.
std::int64_t stepFor(std::int64_t length, std::int64_t mostCells) {
  return static_cast<std::int64_t>(
      std::bit_ceil(static_cast<std::uint64_t>(ceilDiv(length, std::max<std::int64_t>(mostCells, 1)))));
}

struct GridAxis {
  Range span;  // from the start of a cell to the end of one, or of the matrix
  std::int64_t step = 1;

  GridAxis(Range wanted, std::int64_t length, std::int64_t mostCells) : span(wanted.clippedTo({0, length})) {
    if (span.empty()) span = {};
    step = stepFor(span.size(), mostCells);
    span = {span.begin / step * step, std::min(length, ceilDiv(span.end, step) * step)};
  }
  [[nodiscard]] Slice slice(std::int64_t every = 1) const { return {span.begin, span.end, every}; }
  [[nodiscard]] Range cellsOf(std::int64_t finerStep) const {
    return {span.begin / finerStep, ceilDiv(span.end, finerStep)};
  }
};

/// Few enough to come off a cold disk in a blink, or to have their chunks decoded in one.
std::int64_t rowsToSample(const Tensor& matrix) {
  constexpr std::int64_t kMostRows = 128;
  return std::min(kMostRows, 128 * kMiB / (nextChunkBoundary(matrix, 1) * itemBytes(matrix.dtype())));
}

GridAnswer sampledGrid(const Tensor& matrix, const GridAxis& rows, const GridAxis& columns, const Job& job) {
  constexpr std::int64_t kSampledColumns = 32;
  const std::int64_t rowStep = std::max(rows.step, stepFor(rows.span.size(), rowsToSample(matrix)));
  const std::int64_t columnStep = std::max(columns.step, stepFor(columns.span.size(), kSampledColumns));
  ExtremesGrid grid = computeExtremes(matrix[{rows.slice(rowStep), columns.slice(columnStep)}], 1, 1, job.part(0, 1));
  grid.rowStep = rowStep;
  grid.columnStep = columnStep;
  return {std::move(grid), rows.span.begin, columns.span.begin, Fidelity::Sampled};
}

/// A rectangle of a matrix.
struct RectangleInput {
  MatrixInput matrix;
  Slice rows;
  Slice columns;

  [[nodiscard]] Tensor resolve(ScanContext& context) const { return matrix.resolve(context)[{rows, columns}]; }
};

MatrixInput matrixOf(ScanContext& context, const GridRequest& request) {
  MatrixInput matrix{LeafInput::of(context.dataset(), request.selection), request.plane};
  if (auto& plane = matrix.plane) plane->at.at(plane->down) = plane->at.at(plane->across) = 0;
  if (matrix.resolve(context).size(1) > request.columnLimit) matrix.columnLimit = request.columnLimit;
  matrix.averageWindow = request.averageWindow;
  return matrix;
}

/// In cells as near to those asked for as the summary has.
GridAnswer fromSummary(const ExtremesGrid& summary, const GridAxis& rows, const GridAxis& columns) {
  const Range down = rows.cellsOf(summary.rowStep);
  const Range across = columns.cellsOf(summary.columnStep);
  const bool isFineEnough = summary.rowStep <= rows.step && summary.columnStep <= columns.step;
  return {
      summary.coarsened(down, across, ceilDiv(rows.step, summary.rowStep), ceilDiv(columns.step, summary.columnStep)),
      down.begin * summary.rowStep, across.begin * summary.columnStep,
      isFineEnough ? Fidelity::Exact : Fidelity::Coarse};
}

}  // namespace

Tensor MatrixInput::resolve(ScanContext& context) const {
  Tensor values = leaf.resolve(context);
  if (plane) {
    Index index(plane->at.begin(), plane->at.end());
    index.at(plane->down) = index.at(plane->across) = Slice{};
    values = values[index];
    if (plane->down > plane->across) values = permuted(values, {1, 0});
  }
  values = asMatrix(values)[{Slice{}, Slice{0, columnLimit}}];
  return averageWindow > 1 ? movingAverage(values, averageWindow) : values;
}

std::optional<SummaryScan> summaryScanOf(ScanContext& context, const MatrixInput& matrix) {
  const Tensor values = matrix.resolve(context);
  if (values.elementCount() <= kSummaryCells) return std::nullopt;
  const std::int64_t columns = stepFor(values.size(1), kSummaryWidth);
  return SummaryScan{matrix, {stepFor(values.size(0), kSummaryCells / ceilDiv(values.size(1), columns)), columns}};
}

void addGridScan(const Scans& scans, const GridRequest& request, const std::function<void(GridAnswer)>& then,
                 const std::function<void(GridAnswer)>& draft) {
  ScanContext& context = scans.context();
  const MatrixInput input = matrixOf(context, request);
  const Tensor matrix = input.resolve(context);
  const GridAxis rows(request.rows, matrix.size(0), request.mostHeight);
  const GridAxis columns(request.columns, matrix.size(1), request.mostWidth);
  const Tensor visible = matrix[{rows.slice(), columns.slice()}];
  if (visible.elementCount() == 0) return then({});

  const auto whole = summaryScanOf(context, input);
  const bool summaryIsFineEnough =
      whole && whole->aggregate.rowStep <= rows.step && whole->aggregate.columnStep <= columns.step;
  const auto summary = whole ? CachedScan(context, *whole).find() : nullptr;
  if (summary && summaryIsFineEnough) return then(fromSummary(*summary, rows, columns));
  constexpr std::int64_t kFewestTellingRows = 8;
  if (draft && isLongScan(visible) && (summary || rowsToSample(matrix) >= kFewestTellingRows))
    draft(summary ? fromSummary(*summary, rows, columns) : sampledGrid(matrix, rows, columns, scans.job()));
  if (summaryIsFineEnough && visible.elementCount() >= matrix.elementCount() / 2)
    return scans.add<Caching::Cached>(
        *whole, [=](const ExtremesGrid& made, const Scans&) { then(fromSummary(made, rows, columns)); });
  scans.add(Scan{RectangleInput{input, rows.slice(), columns.slice()}, ExtremesOf{rows.step, columns.step}},
            [=](ExtremesGrid grid, const Scans&) {
              then({std::move(grid), rows.span.begin, columns.span.begin});
            });
}

GridAnswer queryGrid(const Dataset& dataset, const GridRequest& request, const Job& job,
                     const std::function<void(GridAnswer)>& draft) {
  ScanContext context(dataset, job);
  GridAnswer answer;
  runScans(context, job, [&](const Scans& scans) {
    addGridScan(
        scans, request, [&](GridAnswer found) { answer = std::move(found); }, draft);
  });
  return answer;
}

ShadedGrid queryHeatmap(const Dataset& dataset, const HeatmapRequest& request, const Job& job,
                        const std::function<void(ShadedGrid)>& draft) {
  const auto rangeBy = [&](const RangeChoice& choice) {
    return queryRange(dataset, {request.grid.selection, choice}, job.part(0, 1));
  };
  const auto shadeDraft = [&](GridAnswer early) {
    // The full range takes a scan of its own, which a draft must not wait for.
    draft({std::move(early), rangeBy(request.range.mode == RangeMode::Full ? RangeChoice() : request.range)});
  };
  GridAnswer answer = queryGrid(dataset, request.grid, job, draft ? shadeDraft : std::function<void(GridAnswer)>());
  return {std::move(answer), rangeBy(request.range)};
}

}  // namespace tdscope
