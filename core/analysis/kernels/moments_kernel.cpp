// Values are taken in runs that fit the first-level cache. A quick kernel sums each run's distances from a pivot in the
// narrowest type that suffices. When its answer cannot be trusted (a NaN, an overflow, an underflow), a careful kernel
// goes over the cached run again in float64.
//
// The answer has the same bits under every instruction set. For that, each sum is kept in a fixed number of lanes,
// which narrower vectors fill in several passes; the lanes are added in order; and no product is fused with a sum.

#include "core/analysis/kernels/moments_kernel.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>
#include <span>

#include "core/analysis/kernels/float8_kernel.h"
#include "core/tensor/convert.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/analysis/kernels/moments_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include "core/analysis/kernels/complex_kernel.h"
#include "core/analysis/kernels/exact_sum_kernel.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace tdscope::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t kRunCount = 4096;
constexpr std::size_t kByteRunCount = 16384;  // as many squares of bytes as an int32 can sum
constexpr std::size_t kGranule = 128;         // quick kernels take multiples of this
constexpr std::size_t kCacheLine = 64;
constexpr std::size_t kPrefetchBytes = 2048;

template <std::size_t Bytes>
HWY_INLINE void prefetchAhead(const void* at) {
  for (std::size_t line = 0; line < Bytes; line += kCacheLine)
    __builtin_prefetch(static_cast<const char*>(at) + kPrefetchBytes + line);
}

template <typename T>
constexpr std::size_t kLanes = 32 / sizeof(T);
template <typename T>
using Lanes = hn::CappedTag<T, kLanes<T>>;
template <typename T>
using PerLane = std::array<T, kLanes<T>>;

template <typename T>
double sumInOrder(const PerLane<T>& lanes) {
  return std::accumulate(lanes.begin(), lanes.end(), 0.0);
}

template <typename T>
struct PivotSums {
  T pivot;
  T min;
  T max;
  double sum = 0;
  double squares = 0;
  std::size_t zeros = 0;
  double sumRemainder = 0;

  /// From the sum of the values themselves. For doubles, the second half of `parts` is what the first has lost.
  void setTotal(const std::array<double, 2 * kLanes<double>>& parts, std::size_t count) {
    DoubleDouble total;
    for (std::size_t lane = 0; lane < kLanes<double>; ++lane) {
      if constexpr (std::is_same_v<T, double>) {
        const DoubleDouble next = DoubleDouble::sumOf(total.rounded, parts[lane]);
        total = {next.rounded, total.remainder + (next.remainder + parts[kLanes<double> + lane])};
      } else {
        total.rounded += parts[lane] + parts[kLanes<double> + lane];
      }
    }
    const DoubleDouble distances = DoubleDouble::sumOf(total.rounded, total.remainder) +
                                   DoubleDouble::productOf(-static_cast<double>(pivot), static_cast<double>(count));
    sum = distances.rounded;
    sumRemainder = distances.remainder;
  }
};

/// `bias` is what was subtracted from each value to make it fit a signed lane.
template <typename T>
Moments fromSums(const PivotSums<T>& sums, std::size_t count, double bias = 0) {
  return Moments::ofRun({.count = static_cast<std::int64_t>(count),
                         .zeros = static_cast<std::int64_t>(sums.zeros),
                         .min = {bias + sums.min},
                         .max = {bias + sums.max},
                         .pivot = {bias + sums.pivot},
                         .sum = sums.sum,
                         .squares = sums.squares,
                         .sumRemainder = sums.sumRemainder});
}

template <typename Stored>
constexpr double kLaneBias = std::is_same_v<Stored, std::uint32_t> ? 0x1p31 : 0;

template <typename D, typename Stored>
HWY_INLINE hn::Vec<D> loadWidened(D d, const Stored* at) {
  const hn::Rebind<Stored, D> narrow;
  const hn::Rebind<std::int32_t, D> ints;
  const auto stored = hn::LoadU(narrow, at);
  if constexpr (std::is_same_v<Stored, hn::TFromD<D>>) {
    return stored;
  } else if constexpr (std::is_same_v<Stored, std::uint32_t>) {
    return hn::PromoteTo(d, hn::Xor(hn::BitCast(ints, stored), hn::SignBit(ints)));
  } else if constexpr (std::is_integral_v<Stored> && sizeof(Stored) == 2) {
    return hn::ConvertTo(d, hn::PromoteTo(ints, stored));
  } else {
    return hn::PromoteTo(d, stored);
  }
}

template <typename D, typename Part>
HWY_INLINE hn::Vec<D> loadWidened(D d, const StoredComplex<Part>* at) {
  return loadMagnitudes(d, at);
}

/// One half of `loaded`, which are the floats at `stored`, as doubles.
template <bool IsUpper, typename D, typename Floats, typename Stored>
HWY_INLINE hn::Vec<D> widenedHalf(D d, [[maybe_unused]] Floats loaded, [[maybe_unused]] const Stored* stored) {
#if HWY_TARGET == HWY_SCALAR
  return IsUpper ? hn::Zero(d) : hn::PromoteTo(d, loaded);
#else
  const hn::Rebind<float, D> half;
  if constexpr (std::is_same_v<Stored, float>) {
    return hn::PromoteTo(d,
                         hn::LoadU(half, stored + (IsUpper ? hn::Lanes(d) : 0)));  // a load is cheaper than a shuffle
  } else {
    return hn::PromoteTo(d, IsUpper ? hn::UpperHalf(half, loaded) : hn::LowerHalf(half, loaded));
  }
#endif
}

template <typename Real, typename Stored>
PivotSums<Real> sumReals(const Stored* values, std::size_t count, Real pivot) {
  // The mean of floats is often a thousandth of their spread or less, and then a sum in their own type gets only a few
  // of its digits right. So float32 and narrower are summed as doubles, and doubles with what each step rounds away.
  constexpr bool kSumsWidened = std::is_same_v<Real, float> && !std::is_integral_v<Stored>;
  constexpr bool kSumsExactly = std::is_same_v<Stored, double>;
  std::array<double, 2 * kLanes<double>> totals{};
  const Lanes<Real> d;
  const auto centre = hn::Set(d, pivot);
  const auto zero = hn::Set(d, static_cast<Real>(-kLaneBias<Stored>));
  PerLane<Real> lows;
  PerLane<Real> highs;
  PerLane<Real> sums;
  PerLane<Real> squares;
  std::size_t zeros = 0;
  for (std::size_t lane = 0; lane < kLanes<Real>; lane += hn::Lanes(d)) {
    auto low = loadWidened(d, values + lane);
    auto high = low;
    auto sumA = hn::Zero(d);
    auto sumB = sumA;
    auto squaresA = sumA;
    auto squaresB = sumA;
    const Lanes<double> wide;
    const OtherAdder other(d);
    auto lowerTotal = hn::Zero(wide);
    auto upperTotal = lowerTotal;
    for (std::size_t i = lane; i < count; i += 2 * kLanes<Real>) {
      prefetchAhead<2 * kLanes<Real> * sizeof(Stored)>(values + i);
      const auto a = loadWidened(d, values + i);
      const auto b = loadWidened(d, values + i + kLanes<Real>);
      low = hn::Min(low, hn::Min(a, b));
      high = hn::Max(high, hn::Max(a, b));
      zeros += hn::CountTrue(d, hn::Eq(a, zero)) + hn::CountTrue(d, hn::Eq(b, zero));
      const auto gapA = kSumsWidened ? other.subtract(a, centre) : hn::Sub(a, centre);
      const auto gapB = kSumsWidened ? other.subtract(b, centre) : hn::Sub(b, centre);
      if constexpr (kSumsExactly) {
        addExactly(other, lowerTotal, upperTotal, a);
        addExactly(other, lowerTotal, upperTotal, b);
      } else if constexpr (kSumsWidened) {
        lowerTotal = hn::Add(lowerTotal, hn::Add(widenedHalf<false>(wide, a, values + i),
                                                 widenedHalf<false>(wide, b, values + i + kLanes<Real>)));
        upperTotal = hn::Add(upperTotal, hn::Add(widenedHalf<true>(wide, a, values + i),
                                                 widenedHalf<true>(wide, b, values + i + kLanes<Real>)));
      } else {
        sumA = hn::Add(sumA, gapA);
        sumB = hn::Add(sumB, gapB);
      }
      squaresA = hn::Add(squaresA, hn::Mul(gapA, gapA));
      squaresB = hn::Add(squaresB, hn::Mul(gapB, gapB));
    }
    hn::StoreU(lowerTotal, wide, totals.data() + (kSumsWidened || kSumsExactly ? lane : 0));
    if constexpr (kSumsExactly) hn::StoreU(upperTotal, wide, totals.data() + kLanes<double> + lane);
    if constexpr (kSumsWidened && HWY_TARGET != HWY_SCALAR)
      hn::StoreU(upperTotal, wide, totals.data() + lane + hn::Lanes(wide));
    hn::StoreU(low, d, lows.data() + lane);
    hn::StoreU(high, d, highs.data() + lane);
    hn::StoreU(hn::Add(sumA, sumB), d, sums.data() + lane);
    hn::StoreU(hn::Add(squaresA, squaresB), d, squares.data() + lane);
  }
  // Lanes are added in double, which keeps the sums of 16-bit integers exact.
  PivotSums<Real> found{pivot, std::ranges::min(lows), std::ranges::max(highs), sumInOrder(sums), sumInOrder(squares),
                        zeros};
  if constexpr (kSumsWidened || kSumsExactly) found.setTotal(totals, count);
  return found;
}

template <typename Real, typename Stored>
std::optional<Moments> quickReals(const void* run, std::size_t count) {
  const auto* values = static_cast<const Stored*>(run);
  const Lanes<Real> d;
  const auto pivotNear = [](double value) {
    return static_cast<Real>(std::is_integral_v<Stored> ? std::rint(value) : value);
  };
  PerLane<Real> firsts;
  for (std::size_t lane = 0; lane < kLanes<Real>; lane += hn::Lanes(d))
    hn::StoreU(loadWidened(d, values + lane), d, firsts.data() + lane);
  PivotSums<Real> sums = sumReals(values, count, pivotNear(sumInOrder(firsts) / kLanes<Real>));
  if (!std::isfinite(sums.squares)) return std::nullopt;
  constexpr bool kHasHalves = std::is_same_v<Stored, hwy::float16_t> || std::is_same_v<Stored, StoredComplex32>;
  if (kHasHalves && std::max(-sums.min, sums.max) > kLargestFloat16) return std::nullopt;
  constexpr double kSmallestSpread = sizeof(Real) == 4 ? 1e-15 : 1e-145;  // the squares of less underflow
  if (sums.min != sums.max && sums.max - sums.min < kSmallestSpread) return std::nullopt;

  // If the pivot was far from the mean, most of `squares` cancels and takes the digits with it. Now we know better.
  constexpr double kMostCancelled = 0.875;
  const double shift = sums.sum / static_cast<double>(count);
  if (sums.min != sums.max && sums.sum * shift > kMostCancelled * sums.squares) {
    sums = sumReals(values, count, pivotNear(sums.pivot + shift));
  }
  return fromSums(sums, count, kLaneBias<Stored>);
}

/// `flip` turns a uint64 into the int64 of the same rank.
PivotSums<std::int64_t> sumWideIntegers(const std::int64_t* values, std::size_t count, std::int64_t flip,
                                        std::int64_t pivot) {
  const Lanes<std::int64_t> d;
  const Lanes<std::uint64_t> wrapping;
  const Lanes<double> reals;
  const auto flips = hn::Set(d, flip);
  const auto centre = hn::BitCast(wrapping, hn::Set(d, pivot));
  auto low = hn::Set(d, values[0] ^ flip);
  auto high = low;
  PerLane<double> sums;
  PerLane<double> allSquares;
  std::size_t zeros = 0;
  for (std::size_t lane = 0; lane < kLanes<double>; lane += hn::Lanes(d)) {
    auto sum = hn::Zero(reals);
    auto squares = sum;
    for (std::size_t i = lane; i < count; i += kLanes<double>) {
      prefetchAhead<kCacheLine>(values + i);
      const auto stored = hn::LoadU(d, values + i);
      const auto value = hn::Xor(stored, flips);
      low = hn::Min(low, value);
      high = hn::Max(high, value);
      zeros += hn::CountTrue(d, hn::Eq(stored, hn::Zero(d)));
      const auto gap = hn::ConvertTo(reals, hn::BitCast(d, hn::Sub(hn::BitCast(wrapping, value), centre)));
      sum = hn::Add(sum, gap);
      squares = hn::Add(squares, hn::Mul(gap, gap));
    }
    hn::StoreU(sum, reals, sums.data() + lane);
    hn::StoreU(squares, reals, allSquares.data() + lane);
  }
  return {pivot,
          hn::GetLane(hn::MinOfLanes(d, low)),
          hn::GetLane(hn::MaxOfLanes(d, high)),
          sumInOrder(sums),
          sumInOrder(allSquares),
          zeros};
}

Moments wideIntegers(const void* run, std::size_t count, bool isUnsigned) {
  const auto* values = static_cast<const std::int64_t*>(run);
  const std::int64_t flip = isUnsigned ? std::numeric_limits<std::int64_t>::min() : 0;
  auto sums = sumWideIntegers(values, count, flip, values[0] ^ flip);
  std::int64_t spread = 0;
  if (__builtin_sub_overflow(sums.max, sums.min, &spread)) sums = sumWideIntegers(values, count, flip, 0);
  const auto unflipped = [&](std::int64_t value) {
    return isUnsigned ? DoubleDouble::ofInteger(static_cast<std::uint64_t>(value ^ flip))
                      : DoubleDouble::ofInteger(value);
  };
  return Moments::ofRun({.count = static_cast<std::int64_t>(count),
                         .zeros = static_cast<std::int64_t>(sums.zeros),
                         .min = unflipped(sums.min),
                         .max = unflipped(sums.max),
                         .pivot = unflipped(sums.pivot),
                         .sum = sums.sum,
                         .squares = sums.squares});
}

/// For the 64-bit integers at the end of a block, which are too few for the vector loop.
template <typename Integer>
Moments fewWideIntegers(const Integer* values, std::size_t count) {
  const Integer pivot = values[0];
  Integer min = pivot;
  Integer max = pivot;
  RunSums run{.count = static_cast<std::int64_t>(count), .pivot = DoubleDouble::ofInteger(pivot)};
  for (const Integer value : std::span(values, count)) {
    min = std::min(min, value);
    max = std::max(max, value);
    run.zeros += value == 0 ? 1 : 0;
    // Unsigned, since the distance between two int64 values may not be an int64.
    const auto distance = static_cast<double>(static_cast<std::uint64_t>(std::max(value, pivot)) -
                                              static_cast<std::uint64_t>(std::min(value, pivot)));
    run.sum += value < pivot ? -distance : distance;
    run.squares += distance * distance;
  }
  run.min = DoubleDouble::ofInteger(min);
  run.max = DoubleDouble::ofInteger(max);
  return Moments::ofRun(run);
}

template <DType Type>
std::optional<Moments> quickBytes([[maybe_unused]] const void* run, [[maybe_unused]] std::size_t count) {
#if HWY_TARGET == HWY_SCALAR
  return std::nullopt;
#else
  const auto* values = static_cast<const std::uint8_t*>(run);
  const hn::CappedTag<std::uint8_t, kCacheLine> d;  // these sums are exact in any order
  const hn::Repartition<std::uint16_t, decltype(d)> pairs;
  const hn::Repartition<std::int16_t, decltype(d)> shorts;
  const hn::Repartition<std::int32_t, decltype(d)> ints;
  const hn::Repartition<std::uint64_t, decltype(d)> longs;
  auto low = hn::Set(d, 0xFF);
  auto high = hn::Zero(d);
  auto sum = hn::Zero(longs);
  auto squares = hn::Zero(ints);
  auto moreSquares = squares;
  std::size_t zeros = 0;
  for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
    prefetchAhead<kCacheLine>(values + i);
    auto value = hn::LoadU(d, values + i);
    zeros += hn::CountTrue(d, hn::Eq(value, hn::Zero(d)));
    if constexpr (Type == DType::Bool) continue;
    if constexpr (Type == DType::Int8) value = hn::Xor(value, hn::Set(d, 0x80));
    low = hn::Min(low, value);
    high = hn::Max(high, value);
    sum = hn::Add(sum, hn::SumsOf8(value));
    const auto even = hn::BitCast(shorts, hn::And(hn::BitCast(pairs, value), hn::Set(pairs, 0xFF)));
    const auto odd = hn::BitCast(shorts, hn::ShiftRight<8>(hn::BitCast(pairs, value)));
    squares = hn::ReorderWidenMulAccumulate(ints, even, even, squares, moreSquares);
    squares = hn::ReorderWidenMulAccumulate(ints, odd, odd, squares, moreSquares);
  }
  if constexpr (Type == DType::Bool) {
    const auto ones = static_cast<double>(count - zeros);
    return fromSums(PivotSums<int>{0, zeros > 0 ? 0 : 1, zeros < count ? 1 : 0, ones, ones, zeros}, count);
  }
  std::array<std::uint8_t, kCacheLine> lows;
  std::array<std::uint8_t, kCacheLine> highs;
  hn::StoreU(low, d, lows.data());
  hn::StoreU(high, d, highs.data());
  PivotSums<int> sums{0,
                      0xFF,
                      0,
                      static_cast<double>(hn::GetLane(hn::SumOfLanes(longs, sum))),
                      static_cast<double>(hn::GetLane(hn::SumOfLanes(ints, hn::Add(squares, moreSquares)))),
                      zeros};
  for (std::size_t i = 0; i < hn::Lanes(d); ++i) {
    sums.min = std::min<int>(sums.min, lows[i]);
    sums.max = std::max<int>(sums.max, highs[i]);
  }
  return fromSums(sums, count, Type == DType::Int8 ? -128 : 0);
#endif
}

/// Sums the finite values' distances from `pivot`, after scaling them.
PivotSums<double> sumFinite(const double* values, std::size_t count, std::size_t finite, double scale, double pivot) {
  const Lanes<double> d;
  std::array<double, 2 * kLanes<double>> totals;
  const OtherAdder other(d);
  PerLane<double> allSquares;
  for (std::size_t lane = 0; lane < kLanes<double>; lane += hn::Lanes(d)) {
    auto total = hn::Zero(d);
    auto lost = total;
    auto squares = total;
    for (std::size_t i = lane; i < count; i += kLanes<double>) {
      const auto value = hn::LoadU(d, values + i);
      const auto scaled = hn::IfThenElseZero(hn::IsFinite(value), hn::Mul(value, hn::Set(d, scale)));
      const auto gap = hn::IfThenElseZero(hn::IsFinite(value), hn::Sub(scaled, hn::Set(d, pivot)));
      addExactly(other, total, lost, scaled);
      squares = hn::Add(squares, hn::Mul(gap, gap));
    }
    hn::StoreU(total, d, totals.data() + lane);
    hn::StoreU(lost, d, totals.data() + kLanes<double> + lane);
    hn::StoreU(squares, d, allSquares.data() + lane);
  }
  PivotSums<double> sums{pivot, 0, 0, 0, sumInOrder(allSquares)};
  sums.setTotal(totals, finite);
  return sums;
}

/// The mean, with only the digits that matter beside the spread. Whole numbers are at exact distances from it, so their
/// sums are exact.
double roundedPivot(double mean, double spread) {
  if (spread == 0) return mean;
  const double step = std::ldexp(1.0, std::ilogb(spread) - 7);  // below the standard deviation of any run
  return std::rint(mean / step) * step;
}

/// Right for any values. At most kRunCount of them.
Moments careful(DType dtype, const std::byte* run, std::size_t count) {
  const Lanes<double> d;
  HWY_ALIGN std::array<double, kRunCount> values;
  toReals(dtype, run, values.data(), static_cast<std::int64_t>(count));
  const std::size_t padded = hwy::RoundUpTo(count, kLanes<double>);
  for (std::size_t i = count; i < padded; ++i) values[i] = std::numeric_limits<double>::quiet_NaN();

  PerLane<double> lows;
  PerLane<double> highs;
  std::size_t finite = 0;
  std::size_t nan = 0;
  std::size_t zeros = 0;
  for (std::size_t lane = 0; lane < kLanes<double>; lane += hn::Lanes(d)) {
    auto low = hn::Inf(d);
    auto high = hn::Neg(low);
    for (std::size_t i = lane; i < padded; i += kLanes<double>) {
      const auto value = hn::LoadU(d, values.data() + i);
      const auto isFinite = hn::IsFinite(value);
      low = hn::Min(low, hn::IfThenElse(isFinite, value, low));
      high = hn::Max(high, hn::IfThenElse(isFinite, value, high));
      finite += hn::CountTrue(d, isFinite);
      nan += hn::CountTrue(d, hn::IsNaN(value));
      zeros += hn::CountTrue(d, hn::Eq(value, hn::Zero(d)));
    }
    hn::StoreU(low, d, lows.data() + lane);
    hn::StoreU(high, d, highs.data() + lane);
  }
  Moments moments;
  if (finite > 0) {
    const double min = std::ranges::min(lows);
    const double max = std::ranges::max(highs);
    const double scale = Moments::scaleFor(min, max);
    const double mean = sumFinite(values.data(), padded, finite, scale, 0).sum / static_cast<double>(finite);
    const double pivot = roundedPivot(mean, max * scale - min * scale);
    const PivotSums<double> sums = sumFinite(values.data(), padded, finite, scale, pivot);
    moments = Moments::ofRun({.count = static_cast<std::int64_t>(finite),
                              .zeros = static_cast<std::int64_t>(zeros),
                              .min = {min},
                              .max = {max},
                              .pivot = {pivot},
                              .sum = sums.sum,
                              .squares = sums.squares,
                              .sumRemainder = sums.sumRemainder,
                              .scale = scale});
  }
  moments.nan = static_cast<std::int64_t>(nan - (padded - count));
  moments.inf = static_cast<std::int64_t>(padded - finite - nan);
  return moments;
}

/// The squares of such parts may overflow, which toReals() sees to.
std::optional<Moments> quickComplex128(const std::byte* run, std::size_t count) {
  HWY_ALIGN std::array<double, kRunCount> magnitudes;
  toReals(DType::Complex128, run, magnitudes.data(), static_cast<std::int64_t>(count));
  return quickReals<double, double>(magnitudes.data(), count);
}

std::optional<Moments> quick(DType dtype, const std::byte* run, std::size_t count) {
  switch (dtype) {
    case DType::Bool: return quickBytes<DType::Bool>(run, count);
    case DType::UInt8: return quickBytes<DType::UInt8>(run, count);
    case DType::Int8: return quickBytes<DType::Int8>(run, count);
    case DType::UInt16: return quickReals<float, std::uint16_t>(run, count);
    case DType::Int16: return quickReals<float, std::int16_t>(run, count);
    case DType::UInt32: return quickReals<double, std::uint32_t>(run, count);
    case DType::Int32: return quickReals<double, std::int32_t>(run, count);
    case DType::UInt64: return wideIntegers(run, count, true);
    case DType::Int64: return wideIntegers(run, count, false);
    case DType::Float16: return quickReals<float, hwy::float16_t>(run, count);
    case DType::BFloat16: return quickReals<float, hwy::bfloat16_t>(run, count);
    case DType::Float32: return quickReals<float, float>(run, count);
    case DType::Float64: return quickReals<double, double>(run, count);
    case DType::Complex32: return quickReals<double, StoredComplex32>(run, count);
    case DType::Complex64: return quickReals<double, StoredComplex64>(run, count);
    case DType::Complex128: return quickComplex128(run, count);
    default: return momentsOfFloat8(dtype, run, count);
  }
}

void addCarefully(Moments& total, DType dtype, const std::byte* values, std::size_t count) {
  if (count == 0) return;
  if (dtype == DType::Int64) {  // careful() would round these to doubles
    total.merge(fewWideIntegers(reinterpret_cast<const std::int64_t*>(values), count));
  } else if (dtype == DType::UInt64) {
    total.merge(fewWideIntegers(reinterpret_cast<const std::uint64_t*>(values), count));
  } else {
    const auto itemSize = static_cast<std::size_t>(itemBytes(dtype));
    for (std::size_t at = 0; at < count; at += kRunCount) {
      total.merge(careful(dtype, values + at * itemSize, std::min(kRunCount, count - at)));
    }
  }
}

void addRuns(Moments& total, DType dtype, const std::byte* values, std::size_t count) {
  const auto itemSize = static_cast<std::size_t>(itemBytes(dtype));
  const std::size_t runCount = itemSize == 1 ? kByteRunCount : kRunCount;
  // One run is too little for speed to matter, so a small float tensor gets every digit.
  const std::size_t quickCount = count < kRunCount && !isIntegral(dtype) ? 0 : count / kGranule * kGranule;
  for (std::size_t at = 0; at < quickCount; at += runCount) {
    const std::size_t length = std::min(runCount, quickCount - at);
    if (const auto moments = quick(dtype, values + at * itemSize, length)) {
      total.merge(*moments);
    } else {
      addCarefully(total, dtype, values + at * itemSize, length);
    }
  }
  addCarefully(total, dtype, values + quickCount * itemSize, count - quickCount);
}

}  // namespace
}  // namespace tdscope::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tdscope {

HWY_EXPORT(addRuns);

Moments momentsOf(DType dtype, const std::byte* values, std::int64_t count) {
  Moments total;
  HWY_DYNAMIC_DISPATCH(addRuns)(total, dtype, values, static_cast<std::size_t>(count));
  return total;
}

}  // namespace tdscope
#endif
