#pragma once
#include <vector>

#include "core/base/range.h"
#include "core/vocabulary/tensors/shape.h"

namespace tdscope {

/// How an array is cut into boxes. A *cell* is a box's place, with one number for each dimension.
class ChunkGrid {
 public:
  /// Chunks of one shape; those at the far edges are cut short. Throws Error unless its sizes are positive.
  ChunkGrid(Shape shape, Shape chunkShape);
  /// Chunks that begin at these positions along each dimension, which rise from 0.
  [[nodiscard]] static ChunkGrid cutAt(Shape shape, std::vector<std::vector<std::int64_t>> starts);

  [[nodiscard]] const Shape& shape() const { return m_shape; }
  [[nodiscard]] std::size_t rank() const { return m_shape.size(); }
  /// How many chunks lie along each dimension.
  [[nodiscard]] const Shape& counts() const { return m_counts; }

  [[nodiscard]] std::int64_t cellAlong(std::size_t dimension, std::int64_t position) const;
  [[nodiscard]] Range spanAlong(std::size_t dimension, std::int64_t cell) const;
  /// The position of a cell's first element, and the sizes of its box.
  [[nodiscard]] Shape cornerOf(const Shape& cell) const;
  [[nodiscard]] Shape extentOf(const Shape& cell) const;
  /// Its place among all cells in C order.
  [[nodiscard]] std::int64_t numberOf(const Shape& cell) const;

 private:
  ChunkGrid() = default;

  Shape m_shape;
  Shape m_counts;
  Shape m_chunkShape;                               // of a regular grid
  std::vector<std::vector<std::int64_t>> m_starts;  // of any other
};

}  // namespace tdscope
