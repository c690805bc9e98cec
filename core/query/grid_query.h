#pragma once
#include <functional>
#include <limits>

#include "core/analysis/extremes.h"
#include "core/dict/dataset.h"

namespace tdscope {

/// A rectangle of the selection's matrix, reduced to what a screen can show. A line plot's envelope is such a grid with
/// a column for each channel; a heatmap is one with a cell for each few pixels.
struct GridRequest {
  Selection selection;
  Range rows;
  Range columns;
  std::int64_t mostHeight = 1;  ///< In cells; the answer may have one more, to start on a whole cell.
  std::int64_t mostWidth = 1;
  std::int64_t columnLimit = std::numeric_limits<std::int64_t>::max();  ///< Later columns are never looked at.
};

struct GridAnswer {
  ExtremesGrid grid;
  std::int64_t firstRow = 0;
  std::int64_t firstColumn = 0;
  bool exact = true;  ///< False for a draft, which has only one sampled value in each cell.
};

/// Every value in the rectangle counts. Where that takes a long scan, `draft` is first given a sampled answer. The
/// first look at a whole matrix leaves a summary in the cache, from which later zooms are answered. Blocks, and throws
/// Error and Cancelled.
[[nodiscard]] GridAnswer queryGrid(const Dataset& dataset, const GridRequest& request, const Job& job,
                                   const std::function<void(GridAnswer)>& draft = {});

}  // namespace tdscope
