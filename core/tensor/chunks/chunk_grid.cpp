#include "core/tensor/chunks/chunk_grid.h"

#include <fmt/format.h>

#include "core/base/error.h"

namespace tdscope {

ChunkGrid::ChunkGrid(Shape shape, Shape chunkShape) : m_shape(std::move(shape)), m_chunkShape(std::move(chunkShape)) {
  if (m_chunkShape.size() != rank() || elementCount(m_chunkShape) == 0) {
    throw Error(ErrorKind::Format, fmt::format("chunks of shape {} do not fit the shape {}", formatShape(m_chunkShape),
                                               formatShape(m_shape)));
  }
  for (std::size_t i = 0; i < rank(); ++i) m_counts.push_back(ceilDiv(m_shape[i], m_chunkShape[i]));
}

ChunkGrid ChunkGrid::cutAt(Shape shape, std::vector<std::vector<std::int64_t>> starts) {
  ChunkGrid grid;
  grid.m_shape = std::move(shape);
  grid.m_starts = std::move(starts);
  for (const auto& along : grid.m_starts) grid.m_counts.push_back(std::ssize(along));
  return grid;
}

std::int64_t ChunkGrid::cellAlong(std::size_t dimension, std::int64_t position) const {
  if (m_starts.empty()) return position / m_chunkShape[dimension];
  return std::ranges::upper_bound(m_starts[dimension], position) - m_starts[dimension].begin() - 1;
}

Range ChunkGrid::spanAlong(std::size_t dimension, std::int64_t cell) const {
  const auto startOf = [&](std::int64_t place) {
    if (place >= m_counts[dimension]) return m_shape[dimension];
    return m_starts.empty() ? place * m_chunkShape[dimension] : m_starts[dimension][static_cast<std::size_t>(place)];
  };
  return {startOf(cell), startOf(cell + 1)};
}

Shape ChunkGrid::cornerOf(const Shape& cell) const {
  Shape corner;
  for (std::size_t i = 0; i < rank(); ++i) corner.push_back(spanAlong(i, cell[i]).begin);
  return corner;
}

Shape ChunkGrid::extentOf(const Shape& cell) const {
  Shape extent;
  for (std::size_t i = 0; i < rank(); ++i) extent.push_back(spanAlong(i, cell[i]).size());
  return extent;
}

std::int64_t ChunkGrid::numberOf(const Shape& cell) const {
  std::int64_t number = 0;
  for (std::size_t i = 0; i < rank(); ++i) number = number * m_counts[i] + cell[i];
  return number;
}

}  // namespace tdscope
