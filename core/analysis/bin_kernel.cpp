#include "core/analysis/bin_kernel.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <vector>

#include "core/tensor/convert.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/analysis/bin_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace tdscope::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t kChunk = 512;
// Neighbouring values often share a bin. Taking turns between tallies keeps each increment from waiting on the last.
constexpr std::size_t kTallies = 4;

constexpr std::size_t kStep = 8;

HWY_INLINE void tallyStep(const std::int32_t* numbers, std::uint32_t* tallies) {
#pragma GCC unroll 8
  for (std::size_t i = 0; i < kStep; ++i) ++tallies[static_cast<std::uint32_t>(numbers[i]) * kTallies + i % kTallies];
}

/// Tallies the first `count` of `numbers`, and puts the values' bin numbers in their place; `binCount` for one that is
/// left out. The two jobs use different parts of the processor, so together they take little longer than one.
template <typename Stored>
void tallyAndFindBins(const Stored* values, std::size_t count, const BinRule& rule, std::size_t binCount,
                      std::int32_t* numbers, std::uint32_t* tallies) {
  const hn::CappedTag<double, kStep> d;
  const hn::Rebind<std::int32_t, decltype(d)> ints;
  const BinRule r = rule;
  const auto last = hn::Set(d, static_cast<double>(binCount - 1));
  const auto outside = hn::Set(d, static_cast<double>(binCount));
  for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
    if (i % kStep == 0) tallyStep(numbers + i, tallies);
    auto value = hn::Zero(d);
    if constexpr (std::is_same_v<Stored, double>) {
      value = hn::LoadU(d, values + i);
    } else {
      __builtin_prefetch(values + i + kChunk);
      value = hn::PromoteTo(d, hn::LoadU(hn::Rebind<Stored, decltype(d)>(), values + i));
    }
    const auto inside = hn::And(hn::Ge(value, hn::Set(d, r.low)), hn::Le(value, hn::Set(d, r.high)));
    const auto bin =
        hn::Sub(hn::Floor(hn::Mul(hn::Sub(value, hn::Set(d, r.origin)), hn::Set(d, r.scale))), hn::Set(d, r.firstBin));
    hn::StoreU(hn::DemoteTo(ints, hn::IfThenElse(inside, hn::Min(hn::Max(bin, hn::Zero(d)), last), outside)), ints,
               numbers + i);
  }
}

void countWideValues(DType dtype, const std::byte* values, std::size_t count, const BinRule& rule,
                     std::span<std::int64_t> bins) {
  const auto itemSize = static_cast<std::size_t>(itemBytes(dtype));
  std::vector<std::uint32_t> tallies((bins.size() + 1) * kTallies);
  HWY_ALIGN std::array<double, kChunk> reals;
  HWY_ALIGN std::array<std::int32_t, kChunk> numbers;
  numbers.fill(static_cast<std::int32_t>(bins.size()));
  for (std::size_t at = 0; at < count; at += kChunk) {
    const std::size_t length = std::min(kChunk, count - at);
    const std::size_t padded = hwy::RoundUpTo(length, kStep);
    const std::byte* chunk = values + at * itemSize;
    if (dtype == DType::Float32 && length == padded) {
      tallyAndFindBins(reinterpret_cast<const float*>(chunk), length, rule, bins.size(), numbers.data(),
                       tallies.data());
    } else {
      toReals(dtype, chunk, reals.data(), static_cast<std::int64_t>(length));
      for (std::size_t i = length; i < padded; ++i) reals[i] = std::numeric_limits<double>::quiet_NaN();
      tallyAndFindBins(reals.data(), padded, rule, bins.size(), numbers.data(), tallies.data());
    }
  }
  for (std::size_t i = 0; i < kChunk; i += kStep) tallyStep(numbers.data() + i, tallies.data());
  for (std::size_t bin = 0; bin < bins.size(); ++bin) {
    for (std::size_t turn = 0; turn < kTallies; ++turn) bins[bin] += tallies[bin * kTallies + turn];
  }
}

}  // namespace
}  // namespace tdscope::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tdscope {
namespace {

HWY_EXPORT(countWideValues);

/// A one-byte type has 256 values, so it is cheaper to count each and bin the counts.
void countByteValues(DType dtype, const std::byte* values, std::int64_t count, const BinRule& rule,
                     std::span<std::int64_t> bins) {
  constexpr std::size_t kCodes = 256;
  constexpr std::int64_t kTurns = 8;
  std::array<std::array<std::uint32_t, kCodes>, kTurns> tallies{};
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

  std::array<std::byte, kCodes> codes{};
  std::array<double, kCodes> reals{};
  for (std::size_t code = 0; code < kCodes; ++code) codes[code] = static_cast<std::byte>(code);
  toReals(dtype, codes.data(), reals.data(), kCodes);
  for (std::size_t code = 0; code < kCodes; ++code) {
    std::int64_t seen = 0;
    for (const auto& tally : tallies) seen += tally[code];
    if (seen > 0) countRepeated(reals[code], seen, rule, bins);
  }
}

}  // namespace

void countIntoBins(DType dtype, const std::byte* values, std::int64_t count, const BinRule& rule,
                   std::span<std::int64_t> bins) {
  if (itemBytes(dtype) == 1) {
    countByteValues(dtype, values, count, rule, bins);
  } else {
    HWY_DYNAMIC_DISPATCH(countWideValues)(dtype, values, static_cast<std::size_t>(count), rule, bins);
  }
}

void countRepeated(double value, std::int64_t count, const BinRule& rule, std::span<std::int64_t> bins) {
  if (!(value >= rule.low && value <= rule.high)) return;
  const double bin = std::floor((value - rule.origin) * rule.scale) - rule.firstBin;
  bins[static_cast<std::size_t>(std::clamp(bin, 0.0, static_cast<double>(bins.size() - 1)))] += count;
}

}  // namespace tdscope
#endif
