#pragma once

#include <span>
#include <vector>

#include "core/analysis/moments.h"
#include "core/base/range.h"
#include "core/vocabulary/dtype.h"

namespace tdscope {

/// The moments of channels that take turns value by value, summed side by side with no gathering.
struct ColumnSums {
  DType dtype = DType::Float32;
  std::int64_t width = 0;    ///< A multiple of the channels.
  std::int64_t summed = 0;   ///< How many values are in `sums`.
  std::vector<double> sums;  ///< A row of `width` for each quantity. Empty until it is needed.

  /// Whether a double holds each value exactly, and its square with room to spare.
  [[nodiscard]] static bool takes(DType dtype);

  [[nodiscard]] static ColumnSums empty(DType dtype, std::int64_t channels);

  /// Position p is of channel p % channels. Now and then it moves what it has summed into `totals`.
  void add(const std::byte* values, Range positions, std::span<Moments> totals);
  /// Merges in what add() has not moved yet.
  void mergeInto(std::span<Moments> totals) const;
};

}  // namespace tdscope
