#include "core/analysis/extremes.h"

#include <algorithm>
#include <utility>

#include "core/analysis/kernels/extremes_kernel.h"
#include "core/tensor/convert.h"
#include "core/tensor/reading/storage_order.h"

namespace tdscope {
namespace {

/// Finds the cells of a band that a block's values belong to, and adds the values to them.
class BandFiller {
 public:
  explicit BandFiller(PartialExtremes& band)
      : m_grid(&band.grid), m_columns(band.columns), m_dtype(band.dtype), m_firstRow(band.firstRow) {}

  /// The band must reach to the block's last row.
  void add(const Block& block) {
    if (block.isHole()) {
      addHole(block.positions);
    } else if (m_dtype == DType::Float32) {
      addValues(reinterpret_cast<const float*>(block.data[0]), block.positions);
    } else if (m_dtype == DType::Float64) {
      addValues(reinterpret_cast<const double*>(block.data[0]), block.positions);
    } else if (itemBytes(m_dtype) <= 2) {
      addWidened<float>(block);
    } else {
      addWidened<double>(block);
    }
  }

 private:
  [[nodiscard]] std::int64_t cellRowOf(std::int64_t position) const { return position / m_columns / m_grid->rowStep; }
  [[nodiscard]] std::int64_t endOfCellRow(std::int64_t position) const {
    return (cellRowOf(position) + 1) * m_grid->rowStep * m_columns;
  }
  Extremes* rowAt(std::int64_t position) {
    return m_grid->cells.data() + (cellRowOf(position) - m_firstRow) * m_grid->width;
  }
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

  template <typename Real>
  void addWidened(const Block& block) {
    constexpr std::int64_t kChunk = 32 * kKiB;
    thread_local std::vector<Real> reals(kChunk);
    for (std::int64_t at = 0; at < block.count(); at += kChunk) {
      const std::int64_t count = std::min(kChunk, block.count() - at);
      const std::byte* stored = block.data[0] + at * itemBytes(m_dtype);
      if constexpr (std::is_same_v<Real, float>) {
        convertValues(m_dtype, stored, DType::Float32, reinterpret_cast<std::byte*>(reals.data()), count);
      } else {
        toReals(m_dtype, stored, reals.data(), count);
      }
      addValues(reals.data(), Range{at, at + count}.shifted(block.positions.begin));
    }
  }

  template <typename Real>
  void addValues(const Real* values, Range positions) {
    constexpr std::int64_t kLongRun = 32;
    const auto columnStep = static_cast<std::size_t>(m_grid->columnStep);
    for (std::int64_t at = positions.begin, end = 0; at < positions.end; at = end) {
      const auto until = [&](std::int64_t limit) {
        end = std::min(limit, positions.end);
        return std::span(values + (at - positions.begin), static_cast<std::size_t>(end - at));
      };
      const std::int64_t column = at % m_columns;
      const std::int64_t wholeRows = column == 0 ? (std::min(endOfCellRow(at), positions.end) - at) / m_columns : 0;
      if (m_grid->width == 1 || column % m_grid->columnStep != 0) {
        const auto run = until(endOfRun(at));
        mergeRuns(run, run.size(), &cellAt(at));
      } else if (wholeRows > 0 && m_grid->columnStep < kLongRun) {
        mergeColumns(until(at + wholeRows * m_columns), static_cast<std::size_t>(m_columns), columnStep, rowAt(at));
      } else {
        mergeRuns(until(at - column + m_columns), columnStep, &cellAt(at));
      }
    }
  }

  ExtremesGrid* m_grid;
  std::int64_t m_columns;
  DType m_dtype;
  std::int64_t m_firstRow;
};

ExtremesGrid transposedGrid(const ExtremesGrid& grid) {
  ExtremesGrid result = ExtremesGrid::empty(grid.columnStep, grid.rowStep, grid.width, grid.height);
  for (std::int64_t row = 0; row < result.height; ++row) {
    for (std::int64_t column = 0; column < result.width; ++column)
      result.cells[static_cast<std::size_t>(row * result.width + column)] = grid.at(column, row);
  }
  return result;
}

}  // namespace

void PartialExtremes::add(const Block& block) {
  if (grid.cells.empty()) firstRow = block.positions.begin / columns / grid.rowStep;
  const std::int64_t lastRow = (block.positions.end - 1) / columns / grid.rowStep;
  grid.cells.resize(static_cast<std::size_t>((lastRow - firstRow + 1) * grid.width));
  BandFiller(*this).add(block);
}

void PartialExtremes::merge(const PartialExtremes& later) {
  if (later.grid.cells.empty()) return;
  if (grid.cells.empty()) firstRow = later.firstRow;
  // Room for all the rows that follow, so that later merges copy nothing.
  grid.cells.reserve(static_cast<std::size_t>((grid.height - firstRow) * grid.width));
  // The two bands share a row if the edge between their parts lies inside it.
  const auto start = static_cast<std::size_t>((later.firstRow - firstRow) * grid.width);
  grid.cells.resize(start + later.grid.cells.size());
  for (std::size_t i = 0; i < later.grid.cells.size(); ++i) grid.cells[start + i].merge(later.grid.cells[i]);
}

ExtremesGrid PartialExtremes::finish() && {
  if (isTransposed) return transposedGrid(grid);
  return std::move(grid);
}

ScanPlan<PartialExtremes> planExtremes(const Tensor& matrix, std::int64_t rowStep, std::int64_t columnStep) {
  const bool isTransposed = storageOrder(matrix).front() != 0;
  if (isTransposed) std::swap(rowStep, columnStep);
  const Tensor stored = inStorageOrder(matrix);
  const ExtremesGrid grid{rowStep, columnStep, ceilDiv(stored.size(0), rowStep), ceilDiv(stored.size(1), columnStep)};
  return planFold<PartialExtremes>(BlockReader(stored), {stored.dtype(), stored.size(1), isTransposed, grid});
}

ExtremesGrid computeExtremes(const Tensor& matrix, std::int64_t rowStep, std::int64_t columnStep, const Job& job) {
  return planExtremes(matrix, rowStep, columnStep).run(job);
}

}  // namespace tdscope
