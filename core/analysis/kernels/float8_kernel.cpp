// The extremes and the zeros are found among the codes themselves. For the sums, a shift turns each code into a
// float16, which the processor can widen. A run that this cannot serve, as one with a NaN, is tallied code by code.
//
// Values and their squares are exact in float32, and each sum has a fixed number of lanes. So the answer has the same
// bits under every instruction set.

#include "core/analysis/kernels/float8_kernel.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>

#include "core/analysis/kernels/bin_kernel.h"
#include "core/tensor/convert.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/analysis/kernels/float8_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace tdscope::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t kPieceCount = 4096;  // summed in float32, with 128 values in each lane
constexpr std::size_t kLanes = 8;          // of each of four sums
constexpr int kLargestHalfExponent = 30;

// Memory is slower than any one step, so the next run is fetched during all three: a quarter of it in each of the first
// two, and a half in the last. Each takes its share from `upcoming` on.

struct CodeRange {
  /// The least and the greatest, as unsigned and as signed bytes. The extremes are among them, and so is any NaN.
  std::array<std::uint8_t, 4> ends;
  std::size_t zeros;
};

HWY_NOINLINE CodeRange rangeOfCodes(const std::uint8_t* codes, std::size_t count, const std::uint8_t* upcoming) {
  constexpr std::size_t kCountedInAByte = 128;
  constexpr std::size_t kWidest = 64;
  const hn::CappedTag<std::uint8_t, kWidest> d;
  const hn::RebindToSigned<decltype(d)> withSign;
  auto low = hn::Set(d, codes[0]);
  auto high = low;
  auto signedLow = hn::BitCast(withSign, low);
  auto signedHigh = signedLow;
  std::array<std::array<std::uint8_t, kWidest>, 4> lanes;
  std::uint32_t zeros = 0;
  for (std::size_t i = 0; i < count;) {
    auto found = hn::Zero(d);
    for (const std::size_t end = std::min(count, i + kCountedInAByte * hn::Lanes(d)); i < end; i += hn::Lanes(d)) {
      __builtin_prefetch(upcoming + i / 4);
      const auto code = hn::LoadU(d, codes + i);
      low = hn::Min(low, code);
      high = hn::Max(high, code);
      signedLow = hn::Min(signedLow, hn::BitCast(withSign, code));
      signedHigh = hn::Max(signedHigh, hn::BitCast(withSign, code));
      found = hn::Sub(found, hn::VecFromMask(d, hn::Eq(hn::And(code, hn::Set(d, 0x7F)), hn::Zero(d))));
    }
    hn::StoreU(found, d, lanes[0].data());
    for (std::size_t lane = 0; lane < hn::Lanes(d); ++lane) zeros += lanes[0][lane];
  }
  // With these bits flipped, each end is the least unsigned byte of its lanes.
  constexpr std::array<std::uint8_t, 4> kFlips{0, 0xFF, 0x80, 0x7F};
  hn::StoreU(low, d, lanes[0].data());
  hn::StoreU(high, d, lanes[1].data());
  hn::StoreU(hn::BitCast(d, signedLow), d, lanes[2].data());
  hn::StoreU(hn::BitCast(d, signedHigh), d, lanes[3].data());
  CodeRange range{.zeros = zeros};
  for (std::size_t end = 0; end < kFlips.size(); ++end) {
    std::uint8_t least = 0xFF;
    for (std::size_t lane = 0; lane < hn::Lanes(d); ++lane)
      least = std::min<std::uint8_t>(least, lanes[end][lane] ^ kFlips[end]);
    range.ends[end] = least ^ kFlips[end];
  }
  return range;
}

/// How the codes of a kind become float16 values.
struct HalfRule {
  int exponentBits;
  int bias;  ///< Of the codes, after `lowered`.
  /// Taken from each bare exponent, so that the largest fits. Those that drop out are too small to show in a sum.
  int lowered = 0;
};

HalfRule halfRuleOf(DType dtype, int highestCode) {
  switch (dtype) {
    case DType::Float8E4M3Fn: return {4, 7};
    case DType::Float8E4M3Fnuz: return {4, 8};
    case DType::Float8E5M2: return {5, 15};
    case DType::Float8E5M2Fnuz: return {5, 16};
    default: return {8, 127 - highestCode + kLargestHalfExponent, highestCode - kLargestHalfExponent};
  }
}

/// Puts the codes of even places at the start of `halves`, and the others in its second half.
void toHalves(const std::uint8_t* codes, std::size_t count, const HalfRule& rule, const std::uint8_t* upcoming,
              std::uint16_t* halves) {
  const hn::CappedTag<std::uint16_t, 32> d;
  const hn::RebindToSigned<decltype(d)> withSign;
  const auto each = [&](const auto& fromUpperByte) HWY_ATTR {
    for (std::size_t i = 0; i < count / 2; i += hn::Lanes(d)) {
      __builtin_prefetch(upcoming + i / 2);
      const auto pairs = hn::LoadU(d, reinterpret_cast<const std::uint16_t*>(codes) + i);
      hn::StoreU(fromUpperByte(hn::ShiftLeft<8>(pairs)), d, halves + i);
      hn::StoreU(fromUpperByte(pairs), d, halves + kPieceCount / 2 + i);
    }
  };
  if (rule.exponentBits == 4) {
    each([&](auto bits) HWY_ATTR {
      return hn::And(hn::BitCast(d, hn::ShiftRight<1>(hn::BitCast(withSign, bits))), hn::Set(d, 0xBF80));
    });
  } else if (rule.exponentBits == 5) {
    each([&](auto bits) HWY_ATTR { return hn::And(bits, hn::Set(d, 0xFF00)); });
  } else {
    const auto lowered = hn::Set(d, static_cast<std::uint16_t>(rule.lowered));
    each([&](auto bits) HWY_ATTR { return hn::ShiftLeft<10>(hn::SaturatedSub(hn::ShiftRight<8>(bits), lowered)); });
  }
}

struct LaneTotals {
  std::array<double, 4 * kLanes> sums{};
  std::array<double, 4 * kLanes> squares{};
};

void addHalves(const std::uint16_t* halves, std::size_t count, const std::uint8_t* upcoming, LaneTotals& totals) {
  const hn::CappedTag<float, kLanes> d;
  const hn::Rebind<hwy::float16_t, decltype(d)> narrow;
  const auto add = [&](std::size_t at, auto& sum, auto& squares) HWY_ATTR {
    const auto value = hn::PromoteTo(d, hn::LoadU(narrow, reinterpret_cast<const hwy::float16_t*>(halves + at)));
    sum = hn::Add(sum, value);
    squares = hn::MulAdd(value, value, squares);
  };
  std::array<float, 4 * kLanes> sums;
  std::array<float, 4 * kLanes> squares;
  const auto keep = [&](std::size_t at, auto sum, auto sumOfSquares) HWY_ATTR {
    hn::StoreU(sum, d, sums.data() + at);
    hn::StoreU(sumOfSquares, d, squares.data() + at);
  };
  for (std::size_t lane = 0; lane < kLanes; lane += hn::Lanes(d)) {
    auto sumA = hn::Zero(d);
    auto sumB = sumA;
    auto sumC = sumA;
    auto sumD = sumA;
    auto squaresA = sumA;
    auto squaresB = sumA;
    auto squaresC = sumA;
    auto squaresD = sumA;
    for (std::size_t i = lane; i < count / 2; i += 2 * kLanes) {
      __builtin_prefetch(upcoming + i);
      add(i, sumA, squaresA);
      add(i + kLanes, sumB, squaresB);
      add(i + kPieceCount / 2, sumC, squaresC);
      add(i + kPieceCount / 2 + kLanes, sumD, squaresD);
    }
    keep(lane, sumA, squaresA);
    keep(lane + kLanes, sumB, squaresB);
    keep(lane + 2 * kLanes, sumC, squaresC);
    keep(lane + 3 * kLanes, sumD, squaresD);
  }
  for (std::size_t i = 0; i < sums.size(); ++i) {
    totals.sums[i] += sums[i];
    totals.squares[i] += squares[i];
  }
}

std::optional<Moments> sumAsHalves(DType dtype, const std::byte* values, std::size_t count) {
  const auto* codes = reinterpret_cast<const std::uint8_t*>(values);
  const CodeRange range = rangeOfCodes(codes, count, codes + count);
  std::array<double, 4> ends{};
  toReals(dtype, reinterpret_cast<const std::byte*>(range.ends.data()), ends.data(), std::ssize(ends));
  if (!std::ranges::all_of(ends, [](double end) { return std::isfinite(end); })) return std::nullopt;
  const auto [min, max] = std::ranges::minmax(ends);
  const HalfRule rule = halfRuleOf(dtype, std::max<int>(range.ends[1], kLargestHalfExponent + 1));
  const double unit = std::ldexp(1.0, 15 - rule.bias);
  constexpr double kLargestHalf = 65504;
  const bool isBare = dtype == DType::Float8E8M0Fnu;
  if (std::max(-min, max) > kLargestHalf * unit || (isBare && range.ends[1] <= kLargestHalfExponent))
    return std::nullopt;

  LaneTotals totals;
  HWY_ALIGN std::array<std::uint16_t, kPieceCount> halves;
  for (std::size_t at = 0; at < count; at += kPieceCount) {
    const std::size_t length = std::min(kPieceCount, count - at);
    const std::uint8_t* upcoming = codes + count + count / 4 + at / 4 * 3;
    toHalves(codes + at, length, rule, upcoming, halves.data());
    addHalves(halves.data(), length, upcoming + length / 4, totals);
  }
  const double sum = std::accumulate(totals.sums.begin(), totals.sums.end(), 0.0) * unit;
  const double squares = std::accumulate(totals.squares.begin(), totals.squares.end(), 0.0) * unit * unit;
  // With no pivot, a mean that dwarfs the spread cancels the digits of `squares`, unless none of them was rounded.
  constexpr double kMostCancelled = 0.98;
  constexpr double kWidestExactRatio = 16;
  const bool isExact = min * kWidestExactRatio >= max || max * kWidestExactRatio <= min;
  if (!isExact && sum * sum > kMostCancelled * squares * static_cast<double>(count)) return std::nullopt;
  return Moments::ofRun({.count = static_cast<std::int64_t>(count),
                         .zeros = isBare ? 0 : static_cast<std::int64_t>(range.zeros),
                         .min = {min},
                         .max = {max},
                         .sum = sum,
                         .squares = squares});
}

}  // namespace
}  // namespace tdscope::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tdscope {
namespace {

HWY_EXPORT(sumAsHalves);

Moments sumByTally(DType dtype, const std::byte* values, std::size_t count) {
  RunSums run{.min = Moments().min, .max = Moments().max};
  std::int64_t nan = 0;
  for (const auto& [value, times] : tallyByteValues(dtype, values, static_cast<std::int64_t>(count))) {
    nan += std::isnan(value) ? times : 0;
    if (times == 0 || !std::isfinite(value)) continue;
    run.count += times;
    run.zeros += value == 0 ? times : 0;
    run.min.rounded = std::min(run.min.rounded, value);
    run.max.rounded = std::max(run.max.rounded, value);
    run.sum += value * static_cast<double>(times);
    run.squares += value * value * static_cast<double>(times);
  }
  Moments moments = Moments::ofRun(run);
  moments.nan = nan;
  moments.inf = static_cast<std::int64_t>(count) - run.count - nan;
  return moments;
}

}  // namespace

Moments momentsOfFloat8(DType dtype, const std::byte* values, std::size_t count) {
  const std::optional<Moments> summed = HWY_DYNAMIC_DISPATCH(sumAsHalves)(dtype, values, count);
  return summed ? *summed : sumByTally(dtype, values, count);
}

}  // namespace tdscope
#endif
