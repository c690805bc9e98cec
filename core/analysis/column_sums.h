#pragma once

#include <span>
#include <vector>

#include "core/analysis/moments.h"
#include "core/base/range.h"
#include "core/vocabulary/dtype.h"

namespace tdscope {

/// The moments of channels that take turns value by value, summed side by side with no gathering.
class ColumnSums {
 public:
  /// Whether a double holds each value exactly, and its square with room to spare.
  [[nodiscard]] static bool takes(DType dtype);

  ColumnSums(DType dtype, std::int64_t channels);

  /// Position p is of channel p % channels. Now and then it moves what it has summed into `totals`.
  void add(const std::byte* values, Range positions, std::span<Moments> totals);
  /// Merges in what add() has not moved yet.
  void mergeInto(std::span<Moments> totals) const;

 private:
  void addRows(const std::byte* first, std::int64_t rows, Range columns);

  DType m_dtype;
  std::int64_t m_width;  // a multiple of the channels
  std::int64_t m_summed = 0;
  std::vector<double> m_sums;  // a row of m_width for each quantity; empty until needed
};

}  // namespace tdscope
