// Magnitudes for the kernels, so that their other work goes on while a square root is under way. They have the bits
// that toReals() gives. Highway includes this file once for each instruction set.

#ifndef TDSCOPE_STORED_COMPLEX
#define TDSCOPE_STORED_COMPLEX
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "core/tensor/small_float.h"

namespace tdscope {

/// A complex64, or with the bits of float16 parts a complex32.
template <typename Part>
struct StoredComplex {
  Part real;
  Part imaginary;

  explicit operator double() const {
    const auto square = [](Part part) {
      double wide = part;
      if constexpr (std::is_integral_v<Part>) wide = Float16{part}.value();
      return wide * wide;
    };
    return std::sqrt(square(real) + square(imaginary));
  }
};

using StoredComplex32 = StoredComplex<std::uint16_t>;
using StoredComplex64 = StoredComplex<float>;

/// Where there is no instruction for it, Highway widens a float16 infinity or NaN to a number above this.
inline constexpr double kLargestFloat16 = 65504;

}  // namespace tdscope
#endif

#if defined(TDSCOPE_COMPLEX_KERNEL) == defined(HWY_TARGET_TOGGLE)
#ifdef TDSCOPE_COMPLEX_KERNEL
#undef TDSCOPE_COMPLEX_KERNEL
#else
#define TDSCOPE_COMPLEX_KERNEL
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tdscope::HWY_NAMESPACE {

/// A vector of doubles.
template <typename D, typename Part>
HWY_INLINE auto loadMagnitudes(D d, const StoredComplex<Part>* at) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::Rebind<Part, D> parts;
  const auto square = [&](auto part) HWY_ATTR {
    auto wide = hn::Zero(d);
    if constexpr (std::is_integral_v<Part>) {
      wide =
          hn::PromoteTo(d, hn::PromoteTo(hn::Rebind<float, D>(), hn::BitCast(hn::Rebind<hwy::float16_t, D>(), part)));
    } else {
      wide = hn::PromoteTo(d, part);
    }
    return hn::Mul(wide, wide);
  };
  auto real = hn::Zero(parts);
  auto imaginary = real;
  hn::LoadInterleaved2(parts, reinterpret_cast<const Part*>(at), real, imaginary);
  return hn::Sqrt(hn::Add(square(real), square(imaginary)));
}

}  // namespace tdscope::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
