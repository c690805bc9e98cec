#pragma once
#include <functional>
#include <limits>

#include "core/analysis/extremes.h"
#include "core/dict/dataset.h"

namespace tdscope {

/// Two of a tensor's dimensions as a matrix.
struct Plane {
  std::size_t down = 0;
  std::size_t across = 1;
  Shape at;  ///< For each dimension, where it is held; the entries of those two are ignored.

  bool operator==(const Plane&) const = default;
};

/// A rectangle of a matrix, reduced to what a screen can show. A line plot's envelope is such a grid with a column for
/// each channel; a heatmap is one with a cell for each few pixels.
struct GridRequest {
  Selection selection;
  Range rows;
  Range columns;
  std::int64_t mostHeight = 1;  ///< In cells; the answer may have one more, to start on a whole cell.
  std::int64_t mostWidth = 1;
  std::int64_t columnLimit = std::numeric_limits<std::int64_t>::max();  ///< Later columns are never looked at.
  std::optional<Plane> plane;  ///< By default, the matrix is the first dimension by all the others.
  std::int64_t averageWindow = 1;
};

enum class Fidelity : std::uint8_t {
  Sampled,  ///< Each cell has only one of its values.
  Coarse,   ///< Every value counts, in larger cells than were asked for.
  Exact,
};

struct GridAnswer {
  ExtremesGrid grid;
  std::int64_t firstRow = 0;
  std::int64_t firstColumn = 0;
  Fidelity fidelity = Fidelity::Exact;
};

/// Every value in the rectangle counts. Where that takes a long scan, `draft` is first given a quick answer. The first
/// look at a whole matrix leaves a summary in the cache, from which later zooms are answered. Blocks, and throws Error
/// and Cancelled.
[[nodiscard]] GridAnswer queryGrid(const Dataset& dataset, const GridRequest& request, const Job& job,
                                   const std::function<void(GridAnswer)>& draft = {});

}  // namespace tdscope
