#include "core/analysis/kernels/change_kernel.h"

#include <cmath>

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/analysis/kernels/change_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace tdscope::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Two vectors of values. Their order does not matter, as long as it is the same on both sides.
template <typename D, typename Stored>
HWY_INLINE void loadTwo(D d, const Stored* at, hn::Vec<D>& first, hn::Vec<D>& second) {
  __builtin_prefetch(reinterpret_cast<const char*>(at) + 2048);
  if constexpr (std::is_same_v<Stored, std::uint16_t>) {  // a bfloat16 is the upper half of a float32
    const hn::Rebind<std::uint32_t, D> words;
    const auto pairs = hn::LoadU(words, reinterpret_cast<const std::uint32_t*>(at));
    first = hn::BitCast(d, hn::ShiftLeft<16>(pairs));
    second = hn::BitCast(d, hn::And(pairs, hn::Set(words, 0xFFFF0000U)));
  } else {
    first = hn::LoadU(d, at);
    second = hn::LoadU(d, at + hn::Lanes(d));
  }
}

template <typename Real, typename Stored>
RunChange sumRun(const std::byte* beforeBytes, const std::byte* afterBytes, std::size_t count) {
  const auto* before = reinterpret_cast<const Stored*>(beforeBytes);
  const auto* after = reinterpret_cast<const Stored*>(afterBytes);
  const hn::CappedTag<Real, 32 / sizeof(Real)> d;
  auto squaresA = hn::Zero(d);
  auto squaresB = squaresA;
  auto gaps = squaresA;
  auto largestA = squaresA;
  auto largestB = squaresA;
  const auto addSquares = [](auto sums, auto x, auto y)
                              HWY_ATTR { return hn::Add(sums, hn::MulAdd(x, x, hn::Mul(y, y))); };
  for (std::size_t i = 0; i < count; i += 2 * hn::Lanes(d)) {
    auto a0 = hn::Zero(d);
    auto a1 = a0;
    auto b0 = a0;
    auto b1 = a0;
    loadTwo(d, before + i, a0, a1);
    loadTwo(d, after + i, b0, b1);
    squaresA = addSquares(squaresA, a0, a1);
    squaresB = addSquares(squaresB, b0, b1);
    gaps = addSquares(gaps, hn::Sub(b0, a0), hn::Sub(b1, a1));
    largestA = hn::Max(largestA, hn::Max(hn::Abs(a0), hn::Abs(a1)));
    largestB = hn::Max(largestB, hn::Max(hn::Abs(b0), hn::Abs(b1)));
  }
  return {hn::GetLane(hn::SumOfLanes(d, squaresA)), hn::GetLane(hn::SumOfLanes(d, squaresB)),
          hn::GetLane(hn::SumOfLanes(d, gaps)), hn::GetLane(hn::MaxOfLanes(d, largestA)),
          hn::GetLane(hn::MaxOfLanes(d, largestB))};
}

RunChange sumChangeOfRun(DType dtype, const std::byte* before, const std::byte* after, std::size_t count) {
  if (dtype == DType::BFloat16) return sumRun<float, std::uint16_t>(before, after, count);
  return (dtype == DType::Float32 ? sumRun<float, float> : sumRun<double, double>)(before, after, count);
}

}  // namespace
}  // namespace tdscope::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tdscope {

HWY_EXPORT(sumChangeOfRun);

std::optional<RunChange> changeOfRun(DType dtype, const std::byte* before, const std::byte* after, std::int64_t count) {
  const RunChange run = HWY_DYNAMIC_DISPATCH(sumChangeOfRun)(dtype, before, after, static_cast<std::size_t>(count));
  // Above these, even the smallest step between two such values has a square that keeps its digits.
  const double least = dtype == DType::Float64 ? 1e-130 : 1e-11;
  const auto isTiny = [least](double largest) { return largest > 0 && largest < least; };
  const bool isSound = std::isfinite(run.squaresBefore + run.squaresAfter + run.squaredGaps) &&
                       !isTiny(run.largestBefore) && !isTiny(run.largestAfter);
  return isSound ? std::optional(run) : std::nullopt;
}

}  // namespace tdscope
#endif
