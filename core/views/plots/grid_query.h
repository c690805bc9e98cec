#pragma once
#include <functional>
#include <limits>

#include "core/analysis/extremes.h"
#include "core/dict/dataset.h"
#include "core/scan/leaf_inputs.h"
#include "core/scan/scans.h"
#include "core/vocabulary/requests/grid.h"

namespace tdscope {

/// Every value in the rectangle counts. Where that takes a long scan, `draft` is first given a quick answer. The first
/// look at a whole matrix leaves a summary in the cache, from which later zooms are answered. Blocks, and throws Error
/// and Cancelled.
[[nodiscard]] GridAnswer queryGrid(const Dataset& dataset, const GridRequest& request, const Job& job,
                                   const std::function<void(GridAnswer)>& draft = {});
/// The same among other scans. `then` may be called at once.
void addGridScan(const Scans& scans, const GridRequest& request, const std::function<void(GridAnswer)>& then,
                 const std::function<void(GridAnswer)>& draft = {});
[[nodiscard]] ShadedGrid queryHeatmap(const Dataset& dataset, const HeatmapRequest& request, const Job& job,
                                      const std::function<void(ShadedGrid)>& draft);

/// The matrix that a GridRequest plots.
struct MatrixInput {
  LeafInput leaf;
  std::optional<Plane> plane;
  std::optional<std::int64_t> columnLimit;  ///< Only if it has more.
  std::int64_t averageWindow = 1;

  [[nodiscard]] Tensor resolve(ScanContext& context) const;
  [[nodiscard]] ScanOrigin origin(ScanContext& context) const { return leaf.origin(context); }
};

using SummaryScan = Scan<MatrixInput, ExtremesOf>;

/// The first plot of a large matrix leaves a summary: a grid from which most zooms are answered. Empty for a matrix too
/// small to have one.
[[nodiscard]] std::optional<SummaryScan> summaryScanOf(ScanContext& context, const MatrixInput& matrix);

}  // namespace tdscope
