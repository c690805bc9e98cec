#pragma once
#include <cstddef>
#include <cstdint>
#include <optional>

#include "core/vocabulary/tensors/dtype.h"

namespace tdscope {

struct RunChange {
  double squaresBefore = 0;
  double squaresAfter = 0;
  double squaredGaps = 0;
  double largestBefore = 0;  ///< Of the magnitudes.
  double largestAfter = 0;
};

inline constexpr std::int64_t kChangeRunGranule = 32;
inline constexpr std::int64_t kLongestChangeRun = 2048;

/// Of two runs of float32, bfloat16 or float64, whose length is a multiple of the granule. Empty where the quick way
/// cannot be trusted: for NaN, infinity, and squares that overflow or underflow.
[[nodiscard]] std::optional<RunChange> changeOfRun(DType dtype, const std::byte* before, const std::byte* after,
                                                   std::int64_t count);

}  // namespace tdscope
