#pragma once
#include <functional>
#include <limits>

#include "core/analysis/extremes.h"
#include "core/dict/dataset.h"
#include "core/scan/kept_scans.h"
#include "core/vocabulary/requests/grid.h"

namespace tdscope {

/// Every value in the rectangle counts. Where that takes a long scan, `draft` is first given a quick answer. The first
/// look at a whole matrix leaves a summary in the cache, from which later zooms are answered. Blocks, and throws Error
/// and Cancelled.
[[nodiscard]] GridAnswer queryGrid(const Dataset& dataset, const GridRequest& request, const Job& job,
                                   const std::function<void(GridAnswer)>& draft = {});
[[nodiscard]] ShadedGrid queryHeatmap(const Dataset& dataset, const HeatmapRequest& request, const Job& job,
                                      const std::function<void(ShadedGrid)>& draft);

// The first plot of a large matrix leaves a summary: a grid from which most zooms are answered.

struct SummarySteps {
  std::int64_t rows = 1;
  std::int64_t columns = 1;
};

/// Empty for a matrix too small to have one.
[[nodiscard]] std::optional<SummarySteps> summaryStepsOf(const Tensor& matrix);
// These are of a leaf's filled rows, oldest first.
[[nodiscard]] KeptName summaryNameOf(const Dataset& dataset, const Key& key);
[[nodiscard]] std::optional<ExtremesGrid> keptSummaryOf(const Dataset& dataset, const Key& key, const Job& job);

}  // namespace tdscope
