#pragma once

#include <span>
#include <vector>

#include "core/analysis/moments.h"
#include "core/base/range.h"
#include "core/vocabulary/tensors/dtype.h"

namespace tdscope {

/// The moments of channels that take turns value by value, summed side by side with no gathering. Each column is
/// summed in the order of its rows, so the bits do not depend on how many columns a vector holds.
struct ColumnSums {
  DType dtype = DType::Float32;
  std::int64_t width = 0;   ///< A multiple of the channels.
  std::int64_t summed = 0;  ///< How many values are in the sums.
  /// These two have a row of `width` for each quantity. They are empty until they are needed.
  std::vector<double> reals;
  std::vector<std::int64_t> wholes;

  [[nodiscard]] static ColumnSums empty(DType dtype, std::int64_t channels);

  /// Position p is of channel p % channels. Now and then it moves what it has summed into `totals`.
  void add(const std::byte* values, Range positions, std::span<Moments> totals);
  /// Merges in what add() has not moved yet.
  void mergeInto(std::span<Moments> totals) const;
};

}  // namespace tdscope
