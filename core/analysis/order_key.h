#pragma once
#include <bit>
#include <cstdint>

namespace tdscope {

/// A number that is ordered as the doubles are, with NaN and the infinities outside all others.
using OrderKey = std::uint64_t;
inline constexpr OrderKey kOrderSign = OrderKey{1} << 63U;

[[nodiscard]] inline OrderKey orderKeyOf(double value) {
  const auto bits = std::bit_cast<OrderKey>(value + 0.0);  // the two zeros are equal
  return bits ^ ((OrderKey{0} - (bits >> 63U)) | kOrderSign);
}

[[nodiscard]] inline double valueOfOrderKey(OrderKey key) {
  return std::bit_cast<double>((key & kOrderSign) != 0 ? key ^ kOrderSign : ~key);
}

}  // namespace tdscope
