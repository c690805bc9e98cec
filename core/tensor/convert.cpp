#include "core/tensor/convert.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>

#include "core/tensor/small_float.h"

// Highway compiles the rest of this file once for each instruction set, and the compiler vectorises its plain loops.
// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/tensor/convert.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace tdscope::HWY_NAMESPACE {
namespace {

constexpr std::int64_t kChunk = 1024;

/// A stored bool, in which any byte but zero is true.
struct Flag {
  std::uint8_t bits;
  [[nodiscard]] std::uint8_t value() const { return bits != 0 ? 1 : 0; }
};

/// Out of range, and for NaN, this gives what x86 gives torch, where a plain cast would be undefined.
template <typename Wide, typename Real>
HWY_INLINE Wide truncated(Real value) {
  constexpr auto kLowest = static_cast<Real>(std::numeric_limits<Wide>::min());
  return static_cast<Wide>(value >= kLowest && value < -kLowest ? value : kLowest);
}

template <typename To, typename From>
HWY_INLINE To castOne(From value) {
  if constexpr (std::is_class_v<From>) {
    return castOne<To>(value.value());
  } else if constexpr (std::is_same_v<To, Flag>) {
    return {value != 0 ? std::uint8_t{1} : std::uint8_t{0}};
  } else if constexpr (std::is_class_v<To>) {
    return To::nearest(static_cast<float>(value));
  } else if constexpr (std::is_floating_point_v<To> || std::is_integral_v<From>) {
    return static_cast<To>(value);
  } else if constexpr (std::is_same_v<To, std::uint64_t>) {
    constexpr From kHalf = 0x1p63;
    return value >= kHalf ? static_cast<To>(truncated<std::int64_t>(value - kHalf)) ^ To { 1 } << 63U
                          : static_cast<To>(truncated<std::int64_t>(value));
  } else if constexpr (sizeof(To) == 8 || std::is_same_v<To, std::uint32_t> || std::is_same_v<To, std::uint8_t>) {
    return static_cast<To>(truncated<std::int64_t>(value));
  } else {
    return static_cast<To>(truncated<std::int32_t>(value));
  }
}

template <typename From, typename To>
void castLoop(const void* in, void* out, std::int64_t count) {
  const From* HWY_RESTRICT from = static_cast<const From*>(in);
  To* HWY_RESTRICT to = static_cast<To*>(out);
  for (std::int64_t i = 0; i < count; ++i) to[i] = castOne<To>(from[i]);
}

using Loop = void (*)(const void*, void*, std::int64_t);

// Every cast starts or ends at a hub (float32, float64 or int64), which needs far fewer loops than every pair would.
template <typename Hub, bool ToHub, typename T>
constexpr Loop kHubLoop = castLoop<std::conditional_t<ToHub, T, Hub>, std::conditional_t<ToHub, Hub, T>>;

template <typename Hub, bool ToHub>
Loop hubLoop(DType dtype) {
  switch (dtype) {
    case DType::Bool: return kHubLoop<Hub, ToHub, Flag>;
    case DType::UInt8: return kHubLoop<Hub, ToHub, std::uint8_t>;
    case DType::Int8: return kHubLoop<Hub, ToHub, std::int8_t>;
    case DType::UInt16: return kHubLoop<Hub, ToHub, std::uint16_t>;
    case DType::Int16: return kHubLoop<Hub, ToHub, std::int16_t>;
    case DType::UInt32: return kHubLoop<Hub, ToHub, std::uint32_t>;
    case DType::Int32: return kHubLoop<Hub, ToHub, std::int32_t>;
    case DType::UInt64: return kHubLoop<Hub, ToHub, std::uint64_t>;
    case DType::Int64: return kHubLoop<Hub, ToHub, std::int64_t>;
    case DType::Float32: return kHubLoop<Hub, ToHub, float>;
    case DType::Float64: return kHubLoop<Hub, ToHub, double>;
    default: break;
  }
  if constexpr (std::is_same_v<Hub, float>) {
    switch (dtype) {
      case DType::Float8E4M3Fn: return kHubLoop<Hub, ToHub, Float8E4M3Fn>;
      case DType::Float8E4M3Fnuz: return kHubLoop<Hub, ToHub, Float8E4M3Fnuz>;
      case DType::Float8E5M2: return kHubLoop<Hub, ToHub, Float8E5M2>;
      case DType::Float8E5M2Fnuz: return kHubLoop<Hub, ToHub, Float8E5M2Fnuz>;
      case DType::Float8E8M0Fnu: return kHubLoop<Hub, ToHub, Float8E8M0Fnu>;
      case DType::Float16: return kHubLoop<Hub, ToHub, Float16>;
      case DType::BFloat16: return kHubLoop<Hub, ToHub, BFloat16>;
      default: break;
    }
  }
  return nullptr;
}

Loop directLoop(DType from, DType to) {
  if (to == DType::Float32) return hubLoop<float, true>(from);
  if (from == DType::Float32) return hubLoop<float, false>(to);
  if (to == DType::Float64) return hubLoop<double, true>(from);
  if (from == DType::Float64) return hubLoop<double, false>(to);
  if (to == DType::Int64) return hubLoop<std::int64_t, true>(from);
  if (from == DType::Int64) return hubLoop<std::int64_t, false>(to);
  return nullptr;
}

/// At most 2 * kChunk values, none complex.
void castReals(DType from, const void* in, DType to, void* out, std::int64_t count) {
  if (from == to) {
    std::memcpy(out, in, static_cast<std::size_t>(count * itemBytes(from)));
  } else if (const Loop direct = directLoop(from, to)) {
    direct(in, out, count);
  } else {
    const DType hub = isIntegral(from) && isIntegral(to) ? DType::Int64 : DType::Float32;
    HWY_ALIGN std::array<std::byte, 2 * kChunk * sizeof(std::int64_t)> between;
    directLoop(from, hub)(in, between.data(), count);
    directLoop(hub, to)(between.data(), out, count);
  }
}

void castChunk(DType from, const std::byte* in, DType to, std::byte* out, std::int64_t count) {
  if (isComplex(from) == isComplex(to)) {
    castReals(partType(from), in, partType(to), out, isComplex(from) ? 2 * count : count);
    return;
  }
  HWY_ALIGN std::array<std::byte, 2 * kChunk * sizeof(double)> parts;
  const std::int64_t partBytes = itemBytes(partType(to));
  const auto length = static_cast<std::size_t>(partBytes);
  if (isComplex(to)) {
    castReals(from, in, partType(to), parts.data(), count);
    std::memset(out, 0, static_cast<std::size_t>(count * itemBytes(to)));
    for (std::int64_t i = 0; i < count; ++i) std::memcpy(out + 2 * i * partBytes, parts.data() + i * partBytes, length);
    return;
  }
  castReals(partType(from), in, to, parts.data(), 2 * count);
  for (std::int64_t i = 0; i < count; ++i) {
    const std::byte* real = parts.data() + 2 * i * partBytes;
    std::memcpy(out + i * partBytes, real, length);
    if (to == DType::Bool) out[i] |= real[1];
  }
}

/// Square roots are slow, so the next values are fetched from memory meanwhile.
template <typename Part>
void plainMagnitudes(const Part* HWY_RESTRICT parts, double* HWY_RESTRICT out, std::int64_t count) {
  constexpr std::int64_t kLineCount = 32 / sizeof(Part);
  constexpr std::int64_t kPartsAhead = 2048 / sizeof(Part);
  constexpr std::int64_t kStep = 16;
  const auto magnitude = [parts](std::int64_t i) HWY_ATTR {
    const double real = parts[2 * i];
    const double imaginary = parts[2 * i + 1];
    return std::sqrt(real * real + imaginary * imaginary);
  };
  std::int64_t at = 0;
  for (; at + kStep <= count; at += kStep) {
    for (std::int64_t i = 0; i < kStep; i += kLineCount) __builtin_prefetch(parts + 2 * (at + i) + kPartsAhead);
#pragma GCC unroll 1  // unrolled, it would not be vectorised
    for (std::int64_t i = 0; i < kStep; ++i) out[at + i] = magnitude(at + i);
  }
  for (; at < count; ++at) out[at] = magnitude(at);
}

void magnitudes(DType from, const std::byte* in, double* out, std::int64_t count) {
  if (from != DType::Complex128) {  // narrow parts cannot overflow or underflow when squared as doubles
    HWY_ALIGN std::array<float, 2 * kChunk> widened;
    if (from == DType::Complex32) castReals(DType::Float16, in, DType::Float32, widened.data(), 2 * count);
    return plainMagnitudes(from == DType::Complex32 ? widened.data() : reinterpret_cast<const float*>(in), out, count);
  }
  const auto* parts = reinterpret_cast<const double*>(in);
  plainMagnitudes(parts, out, count);
  constexpr double kSafe = 1e150;
  const auto isUnsafe = [out](std::int64_t i) HWY_ATTR { return out[i] > kSafe || out[i] < 1 / kSafe; };
  std::int64_t unsafe = 0;
  for (std::int64_t i = 0; i < count; ++i) unsafe += isUnsafe(i) ? 1 : 0;
  for (std::int64_t i = 0; unsafe > 0 && i < count; ++i) {
    if (isUnsafe(i)) out[i] = std::hypot(parts[2 * i], parts[2 * i + 1]);
  }
}

void convertAll(DType from, const std::byte* in, DType to, std::byte* out, std::int64_t count) {
  for (std::int64_t at = 0; at < count; at += kChunk) {
    castChunk(from, in + at * itemBytes(from), to, out + at * itemBytes(to), std::min(kChunk, count - at));
  }
}

template <typename Bits>
bool holdsMagnitude(const std::byte* values, std::int64_t count, Bits magnitude) {
  constexpr Bits kUnsigned = std::numeric_limits<Bits>::max() >> 1U;
  const Bits* HWY_RESTRICT bits = reinterpret_cast<const Bits*>(values);
  Bits found = 0;
  for (std::int64_t i = 0; i < count; ++i) found |= static_cast<Bits>((bits[i] & kUnsigned) == magnitude);
  return found != 0;
}

bool convertAllNotingInfinity(DType from, const std::byte* in, DType to, std::byte* out, std::int64_t count) {
  bool found = false;
  for (std::int64_t at = 0; at < count; at += kChunk) {
    const std::int64_t own = std::min(kChunk, count - at);
    std::byte* results = out + at * itemBytes(to);
    castChunk(from, in + at * itemBytes(from), to, results, own);
    found = found || (to == DType::Float32
                          ? holdsMagnitude<std::uint32_t>(results, own, 0x7F800000)
                          : holdsMagnitude<std::uint16_t>(results, own, to == DType::Float16 ? 0x7C00 : 0x7F80));
  }
  return found;
}

void allMagnitudes(DType from, const std::byte* in, double* out, std::int64_t count) {
  for (std::int64_t at = 0; at < count; at += kChunk) {
    magnitudes(from, in + at * itemBytes(from), out + at, std::min(kChunk, count - at));
  }
}

}  // namespace
}  // namespace tdscope::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tdscope {

HWY_EXPORT(convertAll);
HWY_EXPORT(convertAllNotingInfinity);
HWY_EXPORT(allMagnitudes);

void convertValues(DType from, const std::byte* in, DType to, std::byte* out, std::int64_t count) {
  HWY_DYNAMIC_DISPATCH(convertAll)(from, in, to, out, count);
}

bool convertNotingInfinity(DType from, const std::byte* in, DType to, std::byte* out, std::int64_t count) {
  return HWY_DYNAMIC_DISPATCH(convertAllNotingInfinity)(from, in, to, out, count);
}

void toReals(DType from, const std::byte* in, double* out, std::int64_t count) {
  if (isComplex(from)) {
    HWY_DYNAMIC_DISPATCH(allMagnitudes)(from, in, out, count);
  } else {
    convertValues(from, in, DType::Float64, reinterpret_cast<std::byte*>(out), count);
  }
}

double holeValue(DType dtype) { return dtype == DType::Float8E8M0Fnu ? Float8E8M0Fnu{0}.value() : 0; }

}  // namespace tdscope
#endif
