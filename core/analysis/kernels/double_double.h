#pragma once
#include <cmath>
#include <compare>
#include <cstdint>

namespace tdscope {

/// A number held as the sum of two doubles, which gives about 106 bits on every processor. It holds any 64-bit integer
/// exactly. The arithmetic is for finite results, and must not be compiled with -ffast-math.
struct DoubleDouble {
  double rounded = 0;    ///< The nearest double.
  double remainder = 0;  ///< What that leaves out.

  /// a + b, exactly.
  [[nodiscard]] static DoubleDouble sumOf(double a, double b) {
    const double sum = a + b;
    const double takenFromB = sum - a;
    return {sum, (a - (sum - takenFromB)) + (b - takenFromB)};
  }
  /// The same in fewer steps, for a `correction` that is no larger than `value`.
  [[nodiscard]] static DoubleDouble corrected(double value, double correction) {
    const double sum = value + correction;
    return {sum, correction - (sum - value)};
  }
  /// a * b, exactly.
  [[nodiscard]] static DoubleDouble productOf(double a, double b) {
    const double product = a * b;
    return {product, std::fma(a, b, -product)};
  }

  template <typename Integer>
  [[nodiscard]] static DoubleDouble ofInteger(Integer value) {
    return corrected(static_cast<double>(value >> 32) * 0x1p32, static_cast<double>(value & 0xFFFF'FFFF));
  }
  /// For a whole number that the type holds.
  template <typename Integer>
  [[nodiscard]] Integer toInteger() const {
    // In halves, since `rounded` may be one more than the type's largest value.
    const double upper = std::floor(rounded / 0x1p32);
    const double lower = (rounded - upper * 0x1p32) + remainder;
    return static_cast<Integer>((static_cast<std::uint64_t>(static_cast<std::int64_t>(upper)) << 32U) +
                                static_cast<std::uint64_t>(static_cast<std::int64_t>(lower)));
  }

  /// Times a power of two.
  [[nodiscard]] DoubleDouble scaled(double factor) const { return {rounded * factor, remainder * factor}; }

  auto operator<=>(const DoubleDouble&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm

  friend DoubleDouble operator+(DoubleDouble a, DoubleDouble b) {
    const DoubleDouble leading = sumOf(a.rounded, b.rounded);
    return sumOf(leading.rounded, leading.remainder + (a.remainder + b.remainder));
  }
  friend DoubleDouble operator-(DoubleDouble a, DoubleDouble b) { return a + DoubleDouble{-b.rounded, -b.remainder}; }
  friend DoubleDouble operator*(DoubleDouble a, DoubleDouble b) {
    const DoubleDouble leading = productOf(a.rounded, b.rounded);
    return corrected(leading.rounded, leading.remainder + (a.rounded * b.remainder + a.remainder * b.rounded));
  }
  friend DoubleDouble operator*(DoubleDouble a, double b) {
    const DoubleDouble leading = productOf(a.rounded, b);
    return corrected(leading.rounded, leading.remainder + a.remainder * b);
  }
  friend DoubleDouble operator/(DoubleDouble a, DoubleDouble b) {
    const double quotient = a.rounded / b.rounded;
    const double leftOver = std::fma(-quotient, b.rounded, a.rounded) + (a.remainder - quotient * b.remainder);
    return corrected(quotient, leftOver / b.rounded);
  }

  /// Rounded to a double. Zero for a negative number.
  [[nodiscard]] double squareRoot() const {
    if (rounded <= 0) return 0;
    const double root = std::sqrt(rounded);
    return root + (std::fma(-root, root, rounded) + remainder) / (2 * root);
  }
};

}  // namespace tdscope
