#pragma once
#include <functional>
#include <limits>

#include "core/analysis/extremes.h"
#include "core/dict/dataset.h"
#include "core/vocabulary/requests/grid.h"

namespace tdscope {

/// Every value in the rectangle counts. Where that takes a long scan, `draft` is first given a quick answer. The first
/// look at a whole matrix leaves a summary in the cache, from which later zooms are answered. Blocks, and throws Error
/// and Cancelled.
[[nodiscard]] GridAnswer queryGrid(const Dataset& dataset, const GridRequest& request, const Job& job,
                                   const std::function<void(GridAnswer)>& draft = {});
[[nodiscard]] ShadedGrid queryHeatmap(const Dataset& dataset, const HeatmapRequest& request, const Job& job,
                                      const std::function<void(ShadedGrid)>& draft);

}  // namespace tdscope
