#pragma once
#include <limits>
#include <optional>

#include "core/vocabulary/results/extremes.h"
#include "core/vocabulary/results/value_range.h"
#include "core/vocabulary/selection.h"
#include "core/vocabulary/tensors/shape.h"
#include "core/vocabulary/validation.h"

namespace tdscope {

inline constexpr std::int64_t kLongestAverageWindow = 10'000;

/// Two of a tensor's dimensions as a matrix.
struct Plane {
  std::size_t down = 0;
  std::size_t across = 1;
  Shape at;  ///< For each dimension, where it is held; the entries of those two are ignored.

  bool operator==(const Plane&) const = default;

  [[nodiscard]] bool isValid() const { return down != across && std::max(down, across) < at.size(); }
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

  [[nodiscard]] bool coversRows(Range rows) const {
    return rows.begin >= firstRow && rows.end <= firstRow + grid.height * grid.rowStep;
  }
  [[nodiscard]] bool coversColumns(Range columns) const {
    return columns.begin >= firstColumn && columns.end <= firstColumn + grid.width * grid.columnStep;
  }
  [[nodiscard]] bool isValid() const { return areCounts({firstRow, firstColumn}); }
};

/// A rectangle of a matrix, reduced to what a screen can show. A line plot's envelope is such a grid with a column for
/// each channel; a heatmap is one with a cell for each few pixels.
struct GridRequest {
  using Answer = GridAnswer;
  using Draft = GridAnswer;

  Selection selection;
  Range rows;
  Range columns;
  std::int64_t mostHeight = 1;  ///< In cells; the answer may have one more, to start on a whole cell.
  std::int64_t mostWidth = 1;
  std::int64_t columnLimit = std::numeric_limits<std::int64_t>::max();  ///< Later columns are never looked at.
  std::optional<Plane> plane;  ///< By default, the matrix is the first dimension by all the others.
  std::int64_t averageWindow = 1;

  [[nodiscard]] bool isValid() const {
    return allWithin(1, kLongestScreenSide, {mostHeight, mostWidth}) && columnLimit > 0 &&
           allWithin(1, kLongestAverageWindow, {averageWindow});
  }
};

/// The range for a colour scale. It is empty where no value looked at is finite.
struct RangeRequest {
  using Answer = std::optional<ValueRange>;

  Selection selection;
  RangeChoice choice;
};

struct ShadedGrid {
  GridAnswer answer;
  std::optional<ValueRange> range;  ///< Of the whole selection.

  [[nodiscard]] bool isValid() const { return !range || !(range->high < range->low); }
};

/// A grid with the range of its colours.
struct HeatmapRequest {
  using Answer = ShadedGrid;
  using Draft = ShadedGrid;

  GridRequest grid;
  RangeChoice range;
};

}  // namespace tdscope
