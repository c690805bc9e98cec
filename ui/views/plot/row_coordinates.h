#pragma once
#include <qcustomplot.h>

#include "core/vocabulary/requests/grid.h"
#include "core/vocabulary/subject.h"

namespace tdscope::ui {

// On a plot's axis, a position along a RowAxis stands at its row's number.

/// The position may lie between two.
[[nodiscard]] inline double coordinateOf(const RowAxis& rows, double position) {
  return static_cast<double>(rows.first) + position * static_cast<double>(rows.step);
}

[[nodiscard]] inline QCPRange extentOf(const RowAxis& rows) {
  return {coordinateOf(rows, -0.5), coordinateOf(rows, static_cast<double>(rows.count) - 0.5)};
}

/// With one more each way, so that a line runs on to the edges.
[[nodiscard]] inline Range positionsWithin(const RowAxis& rows, const QCPRange& visible) {
  return {rows.positionOf(std::llround(visible.lower)) - 1, rows.positionOf(std::llround(visible.upper)) + 2};
}

/// The positions in one row of an answer's cells.
[[nodiscard]] inline Range positionsOf(const GridAnswer& answer, std::int64_t cellRow) {
  return Range{0, answer.grid.rowStep}.shifted(answer.firstRow + cellRow * answer.grid.rowStep);
}

/// The row of cells at a coordinate, if the answer has it.
[[nodiscard]] inline std::optional<std::int64_t> cellRowAt(const GridAnswer& answer, const RowAxis& rows,
                                                           double coordinate) {
  const std::int64_t cellRow =
      floorDiv(rows.positionOf(std::llround(coordinate)) - answer.firstRow, answer.grid.rowStep);
  const bool held = cellRow >= 0 && cellRow < answer.grid.height && extentOf(rows).contains(coordinate);
  return held ? std::optional(cellRow) : std::nullopt;
}

}  // namespace tdscope::ui
