#pragma once
#include <cstddef>
#include <cstdint>
#include <span>

#include "core/vocabulary/dtype.h"

namespace tdscope {

/// A value x in [low, high] goes to bin floor((x - origin) * scale) - firstBin, or to the nearest bin there is.
struct BinRule {
  double low = 0;
  double high = 0;
  double origin = 0;
  double scale = 1;
  double firstBin = 0;
};

/// Adds `count` aligned values to `bins`. Those outside [low, high], and NaN, are left out.
void countIntoBins(DType dtype, const std::byte* values, std::int64_t count, const BinRule& rule,
                   std::span<std::int64_t> bins);
/// The same for `count` copies of one value.
void countRepeated(double value, std::int64_t count, const BinRule& rule, std::span<std::int64_t> bins);

}  // namespace tdscope
