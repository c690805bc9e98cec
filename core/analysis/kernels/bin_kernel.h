#pragma once
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

#include "core/vocabulary/tensors/dtype.h"

namespace tdscope {

/// A value x in [low, high] goes to binOf(x), or to the nearest bin there is.
struct BinRule {
  double low = 0;
  double high = 0;
  double origin = 0;
  double scale = 1;
  double firstBin = 0;

  [[nodiscard]] double binOf(double value) const { return std::floor((value - origin) * scale) - firstBin; }
};

struct RepeatedValue {
  double value = 0;
  std::int64_t count = 0;
};

inline constexpr std::size_t kByteCodes = 256;

/// How often each value of a one-byte type occurs.
[[nodiscard]] std::array<RepeatedValue, kByteCodes> tallyByteValues(DType dtype, const std::byte* values,
                                                                    std::int64_t count);

/// Adds `count` aligned values to `bins`. Those outside [low, high], and NaN, are left out.
void countIntoBins(DType dtype, const std::byte* values, std::int64_t count, const BinRule& rule,
                   std::span<std::int64_t> bins);
/// The same for `count` copies of one value.
void countRepeated(double value, std::int64_t count, const BinRule& rule, std::span<std::int64_t> bins);

}  // namespace tdscope
