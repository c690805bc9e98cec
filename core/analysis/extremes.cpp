#include "core/analysis/extremes.h"

#include <algorithm>
#include <array>

#include "core/analysis/moments_kernel.h"
#include "core/tensor/blocks.h"
#include "core/tensor/convert.h"

namespace tdscope {
namespace {

/// The rows of cells that one part of the walk touches.
class GridBand {
 public:
  GridBand(const ExtremesGrid& grid, const Tensor& matrix)
      : m_grid(&grid), m_columns(matrix.size(1)), m_dtype(matrix.dtype()) {}

  void add(const Block& block) {
    if (m_cells.empty()) m_firstRow = cellRowOf(block.positions.begin);
    m_cells.resize(static_cast<std::size_t>((cellRowOf(block.positions.end - 1) - m_firstRow + 1) * m_grid->width));
    constexpr std::int64_t kLongRun = 4096;
    const std::int64_t run = m_grid->width == 1 ? m_grid->rowStep * m_columns : m_grid->columnStep;
    if (block.isHole()) {
      addHole(block.positions);
    } else if (run >= kLongRun) {
      addLongRuns(block);
    } else {
      addEach(block);
    }
  }

  void pourInto(ExtremesGrid& grid) const {
    const auto first = static_cast<std::size_t>(m_firstRow * grid.width);
    for (std::size_t i = 0; i < m_cells.size(); ++i) grid.cells[first + i].merge(m_cells[i]);
  }

 private:
  [[nodiscard]] std::int64_t cellRowOf(std::int64_t position) const { return position / m_columns / m_grid->rowStep; }
  [[nodiscard]] std::int64_t endOfCellRow(std::int64_t position) const {
    return (cellRowOf(position) + 1) * m_grid->rowStep * m_columns;
  }
  Extremes* rowAt(std::int64_t position) { return m_cells.data() + (cellRowOf(position) - m_firstRow) * m_grid->width; }
  Extremes& cellAt(std::int64_t position) { return rowAt(position)[position % m_columns / m_grid->columnStep]; }

  /// The first position after `position` that lies in another cell.
  [[nodiscard]] std::int64_t endOfRun(std::int64_t position) const {
    if (m_grid->width == 1) return endOfCellRow(position);
    const std::int64_t column = position % m_columns;
    return position - column + std::min(m_columns, (column / m_grid->columnStep + 1) * m_grid->columnStep);
  }

  void addHole(Range positions) {
    // One row's length of a hole reaches every cell that it can in that row of cells, so the rest is skipped.
    for (std::int64_t start = positions.begin; start < positions.end; start = endOfCellRow(start)) {
      const std::int64_t end = std::min({positions.end, endOfCellRow(start), start + m_columns});
      for (std::int64_t at = start; at < end; at = endOfRun(at)) cellAt(at).add(holeValue(m_dtype));
    }
  }

  void addLongRuns(const Block& block) {
    for (std::int64_t at = block.positions.begin; at < block.positions.end;) {
      const std::int64_t end = std::min(endOfRun(at), block.positions.end);
      const Moments moments =
          momentsOf(m_dtype, block.data[0] + (at - block.positions.begin) * itemBytes(m_dtype), end - at);
      cellAt(at).merge(
          {static_cast<double>(moments.min), static_cast<double>(moments.max), moments.nan > 0, moments.inf > 0});
      at = end;
    }
  }

  void addEach(const Block& block) {
    constexpr std::int64_t kChunk = 2048;
    std::array<double, kChunk> reals;  // NOLINT(*-member-init): filled by toReals
    const std::int64_t columnStep = m_grid->columnStep;
    for (std::int64_t at = block.positions.begin; at < block.positions.end;) {
      const std::int64_t count = std::min({kChunk, block.positions.end - at, endOfCellRow(at) - at});
      toReals(m_dtype, block.data[0] + (at - block.positions.begin) * itemBytes(m_dtype), reals.data(), count);
      Extremes* const row = rowAt(at);
      Extremes* cell = &cellAt(at);
      std::int64_t column = at % m_columns;
      std::int64_t leftInCell = columnStep - column % columnStep;
      for (const double value : std::span(reals.data(), static_cast<std::size_t>(count))) {
        cell->add(value);
        if (++column == m_columns) {
          cell = row;
          column = 0;
          leftInCell = columnStep;
        } else if (--leftInCell == 0) {
          ++cell;
          leftInCell = columnStep;
        }
      }
      at += count;
    }
  }

  const ExtremesGrid* m_grid;
  std::int64_t m_columns;
  DType m_dtype;
  std::int64_t m_firstRow = 0;
  std::vector<Extremes> m_cells;
};

ExtremesGrid emptyGrid(std::int64_t rowStep, std::int64_t columnStep, std::int64_t height, std::int64_t width) {
  return {rowStep, columnStep, height, width, std::vector<Extremes>(static_cast<std::size_t>(height * width))};
}

}  // namespace

ExtremesGrid ExtremesGrid::coarsened(Range rows, Range columns, std::int64_t rowFactor,
                                     std::int64_t columnFactor) const {
  ExtremesGrid result = emptyGrid(rowStep * rowFactor, columnStep * columnFactor, ceilDiv(rows.size(), rowFactor),
                                  ceilDiv(columns.size(), columnFactor));
  for (std::int64_t row = 0; row < rows.size(); ++row) {
    Extremes* const joined = result.cells.data() + row / rowFactor * result.width;
    for (std::int64_t column = 0; column < columns.size(); ++column) {
      joined[column / columnFactor].merge(at(rows.begin + row, columns.begin + column));
    }
  }
  return result;
}

Extremes ExtremesGrid::overall() const {
  Extremes all;
  for (const Extremes& cell : cells) all.merge(cell);
  return all;
}

ExtremesGrid computeExtremes(const Tensor& matrix, std::int64_t rowStep, std::int64_t columnStep, const Job& job) {
  ExtremesGrid grid =
      emptyGrid(rowStep, columnStep, ceilDiv(matrix.size(0), rowStep), ceilDiv(matrix.size(1), columnStep));
  const BlockReader reader(matrix);
  std::vector<GridBand> bands(reader.partCount(), GridBand(grid, matrix));
  reader.forEach(job, [&](std::size_t part, const Block& block) { bands[part].add(block); });
  for (const GridBand& band : bands) band.pourInto(grid);
  return grid;
}

}  // namespace tdscope
