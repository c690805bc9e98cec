#pragma once
#include <algorithm>
#include <memory>
#include <vector>

#include "core/base/range.h"
#include "core/vocabulary/tensors/shape.h"

namespace tdscope {

/// How values in C order fall into rows: all of one width, or each of its own.
struct RowGroups {
  Shape batchSize;
  std::int64_t width = 0;                                   ///< The mean, rounded up, where they differ.
  std::shared_ptr<const std::vector<std::int64_t>> starts;  ///< Set where they differ. The last is where all end.

  /// The first `keptRank` dimensions are the rows.
  [[nodiscard]] static RowGroups of(const Shape& shape, std::size_t keptRank) {
    return {leadingSizes(shape, keptRank), elementCount(withLeading(shape, keptRank, {}))};
  }

  [[nodiscard]] std::int64_t startOf(std::int64_t row) const {
    return starts ? (*starts)[static_cast<std::size_t>(row)] : row * width;
  }
  [[nodiscard]] Range positionsOf(Range rows) const { return {startOf(rows.begin), startOf(rows.end)}; }
  [[nodiscard]] Range positionsOf(std::int64_t row) const { return positionsOf({row, row + 1}); }
  /// The row that holds a position; past the last value, the number of rows.
  [[nodiscard]] std::int64_t rowAt(std::int64_t position) const {
    return starts ? std::ranges::upper_bound(*starts, position) - starts->begin() - 1 : position / width;
  }
  [[nodiscard]] bool hasEmptyRow() const {
    return starts ? std::ranges::adjacent_find(*starts) != starts->end() : width == 0;
  }
};

}  // namespace tdscope
