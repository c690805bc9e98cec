#include "core/analysis/kernels/bin_kernel.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <vector>

#include "core/tensor/convert.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/analysis/kernels/bin_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace tdscope::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t kChunk = 1024;
// Neighbouring values often share a bin. Taking turns between tallies keeps each increment from waiting on the last.
constexpr std::size_t kTallies = 4;

constexpr std::size_t kStep = 8;
constexpr std::size_t kPrefetchBytes = 6144;

/// Added to a whole number below 2^51, it leaves that number in the low bits of the sum.
constexpr double kToLowBits = 0x1.8p52;

/// One chunk's bin numbers are tallied while those of the next are found. The two jobs use different parts of the
/// processor, so together they take little longer than one.
struct BinPass {
  BinRule rule;
  std::size_t binCount;  ///< Also the number of a value that is left out.
  std::int32_t* numbers;
  std::array<std::uint32_t*, kTallies> tallies;  ///< Each of binCount + 1.
  const std::byte* stored = nullptr;  ///< The chunk as it lies in memory, so that what follows it can be fetched.
  std::size_t itemSize;

  HWY_INLINE void tallyStep(std::size_t first) const {
    __builtin_prefetch(stored + first * itemSize + kPrefetchBytes);
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kStep; i += 2) {
      std::uint64_t two = 0;  // loads are what limits this loop
      std::memcpy(&two, numbers + first + i, sizeof two);
      ++tallies[i % kTallies][two & 0xFFFF'FFFFU];
      ++tallies[(i + 1) % kTallies][two >> 32U];
    }
  }
};

/// Tallies the first `count` of the numbers, and puts those of the values in their place.
template <typename Stored>
void tallyAndFindBins(const Stored* values, std::size_t count, const BinPass pass) {
  const hn::CappedTag<double, kStep> d;
  const hn::Rebind<std::int32_t, decltype(d)> ints;
  const BinRule& r = pass.rule;
  const auto last = hn::Set(d, static_cast<double>(pass.binCount - 1));
  const auto outside = hn::Set(d, static_cast<double>(pass.binCount));
  for (std::size_t step = 0; step < count; step += kStep) {
    pass.tallyStep(step);
    for (std::size_t lane = 0; lane < kStep; lane += hn::Lanes(d)) {
      auto value = hn::Zero(d);
      if constexpr (std::is_same_v<Stored, double>) {
        value = hn::LoadU(d, values + step + lane);
      } else {
        value = hn::PromoteTo(d, hn::LoadU(hn::Rebind<Stored, decltype(d)>(), values + step + lane));
      }
      const auto inside = hn::And(hn::Ge(value, hn::Set(d, r.low)), hn::Le(value, hn::Set(d, r.high)));
      const auto bin = hn::Sub(hn::Floor(hn::Mul(hn::Sub(value, hn::Set(d, r.origin)), hn::Set(d, r.scale))),
                               hn::Set(d, r.firstBin));
      hn::StoreU(hn::DemoteTo(ints, hn::IfThenElse(inside, hn::Min(hn::Max(bin, hn::Zero(d)), last), outside)), ints,
                 pass.numbers + step + lane);
    }
  }
}

/// Whether the range ends at float32's scale, and where the bins do: no value in it lies before them, or far beyond.
bool endsWithItsBins(const BinRule& rule, std::size_t binCount) {
  constexpr double kLargest = std::numeric_limits<float>::max();
  return rule.low >= -kLargest && rule.high <= kLargest && std::abs(rule.firstBin) < 0x1p51 &&
         rule.binOf(rule.low) >= 0 && rule.binOf(rule.high) <= static_cast<double>(binCount);
}

/// The same bins in fewer steps, for a rule that endsWithItsBins(). Only the arithmetic is done in doubles.
void tallyAndFindFloatBins(const float* values, std::size_t count, const BinPass pass) {
#if HWY_TARGET == HWY_SCALAR
  tallyAndFindBins(values, count, pass);
#else
  const hn::CappedTag<float, kStep> d;
  const hn::Half<decltype(d)> half;
  const hn::Repartition<double, decltype(d)> reals;
  const hn::RebindToSigned<decltype(d)> ints;
  const BinRule& r = pass.rule;
  const auto nearLow = static_cast<float>(r.low);
  const auto nearHigh = static_cast<float>(r.high);
  const auto low = hn::Set(d, nearLow < r.low ? std::nextafter(nearLow, INFINITY) : nearLow);
  const auto high = hn::Set(d, nearHigh > r.high ? std::nextafter(nearHigh, -INFINITY) : nearHigh);
  const auto last = hn::Set(ints, static_cast<std::int32_t>(pass.binCount - 1));
  const auto outside = hn::Set(ints, static_cast<std::int32_t>(pass.binCount));
  const auto binsAt = [&](const float* at) HWY_ATTR {
    const auto gap = hn::Sub(hn::PromoteTo(reals, hn::LoadU(half, at)), hn::Set(reals, r.origin));
    const auto whole = hn::Floor(hn::Mul(gap, hn::Set(reals, r.scale)));
    return hn::BitCast(ints, hn::Add(whole, hn::Set(reals, kToLowBits - r.firstBin)));
  };
  for (std::size_t step = 0; step < count; step += kStep) {
    pass.tallyStep(step);
    for (std::size_t lane = 0; lane < kStep; lane += hn::Lanes(d)) {
      const float* at = values + step + lane;
      const auto value = hn::LoadU(d, at);
      const auto inside = hn::RebindMask(ints, hn::And(hn::Ge(value, low), hn::Le(value, high)));
      const auto bin = hn::ConcatEven(ints, binsAt(at + hn::Lanes(half)), binsAt(at));
      hn::StoreU(hn::IfThenElse(inside, hn::Min(bin, last), outside), ints, pass.numbers + step + lane);
    }
  }
#endif
}

void countWideValues(DType dtype, const std::byte* values, std::size_t count, const BinRule& rule,
                     std::span<std::int64_t> bins) {
  std::vector<std::uint32_t> tallies((bins.size() + 1) * kTallies);
  HWY_ALIGN std::array<double, kChunk> reals;
  HWY_ALIGN std::array<float, kChunk> floats;
  HWY_ALIGN std::array<std::int32_t, kChunk> numbers;
  numbers.fill(static_cast<std::int32_t>(bins.size()));
  BinPass pass{rule, bins.size(), numbers.data(), {}, values, static_cast<std::size_t>(itemBytes(dtype))};
  for (std::size_t turn = 0; turn < kTallies; ++turn) pass.tallies[turn] = &tallies[turn * (bins.size() + 1)];
  const auto findFloatBins = endsWithItsBins(rule, bins.size()) ? tallyAndFindFloatBins : tallyAndFindBins<float>;
  for (std::size_t at = 0; at < count; at += kChunk) {
    const std::size_t length = std::min(kChunk, count - at);
    const std::size_t padded = hwy::RoundUpTo(length, kStep);
    pass.stored = values + at * pass.itemSize;
    if (length == padded && dtype == DType::Float32) {
      findFloatBins(reinterpret_cast<const float*>(pass.stored), length, pass);
    } else if (length == padded && dtype == DType::Float64) {
      tallyAndFindBins(reinterpret_cast<const double*>(pass.stored), length, pass);
    } else if (length == padded && pass.itemSize == 2) {
      convertValues(dtype, pass.stored, DType::Float32, reinterpret_cast<std::byte*>(floats.data()),
                    static_cast<std::int64_t>(length));
      findFloatBins(floats.data(), length, pass);
    } else {
      toReals(dtype, pass.stored, reals.data(), static_cast<std::int64_t>(length));
      for (std::size_t i = length; i < padded; ++i) reals[i] = std::numeric_limits<double>::quiet_NaN();
      tallyAndFindBins(reals.data(), padded, pass);
    }
  }
  for (std::size_t step = 0; step < kChunk; step += kStep) pass.tallyStep(step);
  for (const std::uint32_t* tally : pass.tallies) {
    for (std::size_t bin = 0; bin < bins.size(); ++bin) bins[bin] += tally[bin];
  }
}

}  // namespace
}  // namespace tdscope::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tdscope {

HWY_EXPORT(countWideValues);

std::array<RepeatedValue, kByteCodes> tallyByteValues(DType dtype, const std::byte* values, std::int64_t count) {
  constexpr std::int64_t kTurns = 8;
  std::array<std::array<std::uint32_t, kByteCodes>, kTurns> tallies{};
  std::int64_t at = 0;
  for (; at + kTurns <= count; at += kTurns) {
    std::uint64_t eight = 0;
    std::memcpy(&eight, values + at, sizeof eight);
    for (auto& tally : tallies) {
      ++tally[eight & 0xFFU];
      eight >>= 8U;
    }
  }
  for (; at < count; ++at) ++tallies[0][static_cast<std::size_t>(values[at])];

  std::array<std::byte, kByteCodes> codes{};
  std::array<double, kByteCodes> reals{};
  for (std::size_t code = 0; code < kByteCodes; ++code) codes[code] = static_cast<std::byte>(code);
  toReals(dtype, codes.data(), reals.data(), kByteCodes);
  std::array<RepeatedValue, kByteCodes> found;
  for (std::size_t code = 0; code < kByteCodes; ++code) {
    found[code].value = reals[code];
    for (const auto& tally : tallies) found[code].count += tally[code];
  }
  return found;
}

void countIntoBins(DType dtype, const std::byte* values, std::int64_t count, const BinRule& rule,
                   std::span<std::int64_t> bins) {
  if (itemBytes(dtype) > 1) {
    HWY_DYNAMIC_DISPATCH(countWideValues)(dtype, values, static_cast<std::size_t>(count), rule, bins);
    return;
  }
  // There are so few different values that it is cheaper to count each and bin the counts.
  for (const RepeatedValue& seen : tallyByteValues(dtype, values, count)) {
    if (seen.count > 0) countRepeated(seen.value, seen.count, rule, bins);
  }
}

void countRepeated(double value, std::int64_t count, const BinRule& rule, std::span<std::int64_t> bins) {
  if (!(value >= rule.low && value <= rule.high)) return;
  bins[static_cast<std::size_t>(std::clamp(rule.binOf(value), 0.0, static_cast<double>(bins.size() - 1)))] += count;
}

}  // namespace tdscope
#endif
