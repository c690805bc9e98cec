#include "core/vocabulary/extremes.h"

namespace tdscope {

ExtremesGrid ExtremesGrid::empty(std::int64_t rowStep, std::int64_t columnStep, std::int64_t height,
                                 std::int64_t width) {
  return {rowStep, columnStep, height, width, std::vector<Extremes>(static_cast<std::size_t>(height * width))};
}

ExtremesGrid ExtremesGrid::coarsened(Range rows, Range columns, std::int64_t rowFactor,
                                     std::int64_t columnFactor) const {
  ExtremesGrid result = ExtremesGrid::empty(rowStep * rowFactor, columnStep * columnFactor,
                                            ceilDiv(rows.size(), rowFactor), ceilDiv(columns.size(), columnFactor));
  for (std::int64_t row = 0; row < rows.size(); ++row) {
    Extremes* const joined = result.cells.data() + row / rowFactor * result.width;
    for (std::int64_t column = 0; column < columns.size(); ++column) {
      joined[column / columnFactor].merge(at(rows.begin + row, columns.begin + column));
    }
  }
  return result;
}

Extremes overallOf(std::span<const Extremes> cells) {
  Extremes all;
  for (const Extremes& cell : cells) all.merge(cell);
  return all;
}

}  // namespace tdscope
