#pragma once
#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace tdscope {

/// What a format does with its highest codes.
enum class TopCodes : std::uint8_t {
  Ieee,      ///< Infinity and NaN, as in float32.
  Finite,    ///< No infinity; all ones is NaN ("fn").
  Unsigned0  ///< No infinity and no negative zero, whose code is NaN ("fnuz").
};

/// A float narrower than float32. Conversions round to nearest even, and have no branch that stops vectorisation.
template <unsigned ExponentBits, unsigned MantissaBits, unsigned Bias, TopCodes Top>
struct SmallFloat {
  using Bits = std::conditional_t<(ExponentBits + MantissaBits > 7), std::uint16_t, std::uint8_t>;
  Bits bits;

  static constexpr unsigned kWidth = ExponentBits + MantissaBits;
  static constexpr unsigned kDropped = 23 - MantissaBits;
  static constexpr std::uint32_t kSign = 1U << kWidth;
  static constexpr std::uint32_t kInfinity = ((1U << ExponentBits) - 1) << MantissaBits;
  static constexpr std::uint32_t kRebias = (127 - Bias) << 23U;
  static constexpr std::uint32_t kWideInfinity = 0x7F800000;
  static constexpr std::uint32_t kWideNan = 0x7FC00000;
  /// Adding this float to a subnormal value leaves the value's code in the low bits of the sum.
  static constexpr std::uint32_t kAligner = kRebias + ((kDropped + 1) << 23U);

  [[nodiscard]] constexpr float value() const {
    const std::uint32_t code = bits & (kSign - 1);
    const auto subnormal =
        std::bit_cast<std::uint32_t>(std::bit_cast<float>(kAligner + code) - std::bit_cast<float>(kAligner));
    std::uint32_t wide = code < (1U << MantissaBits) ? subnormal : (code << kDropped) + kRebias;
    if constexpr (Top == TopCodes::Ieee) wide = code >= kInfinity ? kWideInfinity | code << kDropped : wide;
    if constexpr (Top == TopCodes::Finite) wide = code == kSign - 1 ? kWideNan : wide;
    if constexpr (Top == TopCodes::Unsigned0) wide = bits == kSign ? kWideNan : wide;
    return std::bit_cast<float>(wide | (bits & kSign) << (31 - kWidth));
  }

  [[nodiscard]] static constexpr SmallFloat nearest(float value) {
    const auto wide = std::bit_cast<std::uint32_t>(value);
    const std::uint32_t magnitude = wide & 0x7FFFFFFFU;
    const std::uint32_t sign = wide >> 31U << kWidth;
    const std::uint32_t subnormal =
        std::bit_cast<std::uint32_t>(std::bit_cast<float>(magnitude) + std::bit_cast<float>(kAligner)) - kAligner;
    const std::uint32_t normal =
        (magnitude - kRebias + (1U << (kDropped - 1)) - 1 + (magnitude >> kDropped & 1U)) >> kDropped;
    std::uint32_t code = magnitude < kRebias + (1U << 23U) ? subnormal : normal;
    if constexpr (Top == TopCodes::Ieee) {
      code = code > kInfinity ? kInfinity : code;
      code = (magnitude > kWideInfinity ? kSign - 1 : code) | sign;
    } else if constexpr (Top == TopCodes::Finite) {
      code = (code > kSign - 1 ? kSign - 1 : code) | sign;
    } else {
      code = code >= kSign ? kSign : (code == 0 ? 0 : code | sign);
    }
    return {static_cast<Bits>(code)};
  }
};

using Float16 = SmallFloat<5, 10, 15, TopCodes::Ieee>;
using Float8E4M3Fn = SmallFloat<4, 3, 7, TopCodes::Finite>;
using Float8E4M3Fnuz = SmallFloat<4, 3, 8, TopCodes::Unsigned0>;
using Float8E5M2 = SmallFloat<5, 2, 15, TopCodes::Ieee>;
using Float8E5M2Fnuz = SmallFloat<5, 2, 16, TopCodes::Unsigned0>;

/// The upper half of a float32.
struct BFloat16 {
  std::uint16_t bits;

  [[nodiscard]] constexpr float value() const { return std::bit_cast<float>(std::uint32_t{bits} << 16U); }
  [[nodiscard]] static constexpr BFloat16 nearest(float value) {
    const auto wide = std::bit_cast<std::uint32_t>(value);
    const std::uint32_t rounded = (wide + 0x7FFFU + (wide >> 16U & 1U)) >> 16U;
    return {static_cast<std::uint16_t>((wide & 0x7FFFFFFFU) > 0x7F800000U ? 0x7FC0U : rounded)};
  }
};

/// A bare float32 exponent: 2^(bits - 127), with no sign and no zero. All ones is NaN.
struct Float8E8M0Fnu {
  std::uint8_t bits;

  [[nodiscard]] constexpr float value() const {
    const std::uint32_t wide = std::uint32_t{bits} << 23U;
    return std::bit_cast<float>(bits == 0 || bits == 0xFF ? wide | 0x400000U : wide);
  }
  [[nodiscard]] static constexpr Float8E8M0Fnu nearest(float value) {
    const std::uint32_t magnitude = std::bit_cast<std::uint32_t>(value) & 0x7FFFFFFFU;
    const std::uint32_t code = magnitude <= 0x400000U ? 0 : (magnitude + 0x400000U) >> 23U;
    return {static_cast<std::uint8_t>(code > 0xFF ? 0xFF : code)};
  }
};

}  // namespace tdscope
