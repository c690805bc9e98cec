#include "core/expression/kernels.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <type_traits>

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/expression/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include <hwy/contrib/math/math-inl.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace tdscope::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::int64_t kPrefetchBytes = 2048;

template <typename T>
HWY_INLINE void prefetchAhead(const T* at) {
  __builtin_prefetch(reinterpret_cast<const char*>(at) + kPrefetchBytes);
}

template <typename D, typename T>
HWY_INLINE hn::Vec<D> loadAsDoubles(D d, const T* at) {
  if constexpr (std::is_same_v<T, double>) {
    return hn::LoadU(d, at);
  } else {
    return hn::PromoteTo(d, hn::LoadU(hn::Rebind<T, D>(), at));
  }
}

/// Always in eight running sums, however wide the vectors are, so that every processor rounds alike.
template <bool Squares, typename T>
HWY_INLINE double sumOfRun(const T* values, std::int64_t width) {
  constexpr std::size_t kSums = 8;
  using D = hn::CappedTag<double, 4>;
  constexpr std::size_t kLanes = hn::MaxLanes(D());
  const D d;
  std::int64_t i = 0;
  double total = 0;
  prefetchAhead(values);
  if (width >= std::int64_t{kSums}) {
    hn::Vec<D> sums[kSums / kLanes];  // NOLINT(*-avoid-c-arrays): std::array would drop the vectors' attributes
    for (auto& sum : sums) sum = hn::Zero(d);
    for (; i + std::int64_t{kSums} <= width; i += kSums) {
      prefetchAhead(values + i);
      for (std::size_t k = 0; k < kSums / kLanes; ++k) {
        const auto some = loadAsDoubles(d, values + i + k * kLanes);
        sums[k] = hn::Add(sums[k], Squares ? hn::Mul(some, some) : some);
      }
    }
    std::array<double, kSums / 2> halves{};
    for (std::size_t k = 0; k < kSums / 2 / kLanes; ++k)
      hn::StoreU(hn::Add(sums[k], sums[k + kSums / 2 / kLanes]), d, halves.data() + k * kLanes);
    total = (halves[0] + halves[1]) + (halves[2] + halves[3]);
  }
  for (; i < width; ++i) total += Squares ? double{values[i]} * values[i] : values[i];
  return total;
}

template <bool Highest, typename T>
HWY_INLINE double extremeOfRun(const T* values, std::int64_t width) {
  const hn::CappedTag<T, 32 / sizeof(T)> d;
  const auto lanes = static_cast<std::int64_t>(hn::Lanes(d));
  T best = Highest ? -INFINITY : INFINITY;
  bool hasNan = false;
  std::int64_t i = 0;
  prefetchAhead(values);
  if (width >= 2 * lanes) {
    auto first = hn::Set(d, best);
    auto second = first;
    auto areNumbers = hn::Eq(first, first);
    for (; i + 2 * lanes <= width; i += 2 * lanes) {
      prefetchAhead(values + i);
      const auto a = hn::LoadU(d, values + i);
      const auto b = hn::LoadU(d, values + i + lanes);
      first = Highest ? hn::Max(first, a) : hn::Min(first, a);
      second = Highest ? hn::Max(second, b) : hn::Min(second, b);
      areNumbers = hn::And(areNumbers, hn::And(hn::Eq(a, a), hn::Eq(b, b)));
    }
    hasNan = !hn::AllTrue(d, areNumbers);
    best = hn::GetLane(Highest ? hn::MaxOfLanes(d, hn::Max(first, second)) : hn::MinOfLanes(d, hn::Min(first, second)));
  }
  for (; i < width; ++i) {
    best = (Highest ? values[i] > best : values[i] < best) ? values[i] : best;
    hasNan |= std::isnan(values[i]);
  }
  return hasNan ? NAN : best;
}

/// With the width known, the compiler takes several runs at once.
template <std::int64_t Width>
HWY_INLINE void sumSquaresOfShortRuns(const float* __restrict values, std::int64_t count, double* __restrict totals) {
  constexpr std::int64_t kAtOnce = 32;
  for (std::int64_t first = 0; first < count; first += kAtOnce) {
    for (std::int64_t line = 0; line < kAtOnce * Width; line += 16) prefetchAhead(values + first * Width + line);
    for (std::int64_t run = first, end = std::min(first + kAtOnce, count); run < end; ++run) {
      double total = 0;
      for (std::int64_t i = 0; i < Width; ++i) total += double{values[run * Width + i]} * values[run * Width + i];
      totals[run] = total;
    }
  }
}

template <typename T>
HWY_INLINE void foldEachRun(RunFold fold, const T* values, std::int64_t width, std::int64_t count, double* totals) {
  switch (fold) {
    case RunFold::Sum:
      for (std::int64_t i = 0; i < count; ++i) totals[i] = sumOfRun<false>(values + i * width, width);
      break;
    case RunFold::SumOfSquares:
      for (std::int64_t i = 0; i < count; ++i) totals[i] = sumOfRun<true>(values + i * width, width);
      break;
    case RunFold::Min:
      for (std::int64_t i = 0; i < count; ++i) totals[i] = extremeOfRun<false>(values + i * width, width);
      break;
    case RunFold::Max:
      for (std::int64_t i = 0; i < count; ++i) totals[i] = extremeOfRun<true>(values + i * width, width);
      break;
  }
}

std::uint64_t findHighestFlipped(const std::uint64_t* values, std::int64_t count, std::uint64_t flip) {
  const hn::ScalableTag<std::uint64_t> d;
  const auto lanes = static_cast<std::int64_t>(hn::Lanes(d));
  const auto flipped = [&](std::int64_t at) HWY_ATTR { return hn::Xor(hn::LoadU(d, values + at), hn::Set(d, flip)); };
  auto highest = hn::Zero(d);
  std::int64_t i = 0;
  for (; i + 4 * lanes <= count; i += 4 * lanes) {
    prefetchAhead(values + i);
    prefetchAhead(values + i + 2 * lanes);
    highest = hn::Max(highest, hn::Max(hn::Max(flipped(i), flipped(i + lanes)),
                                       hn::Max(flipped(i + 2 * lanes), flipped(i + 3 * lanes))));
  }
  std::uint64_t result = hn::GetLane(hn::MaxOfLanes(d, highest));
  for (; i < count; ++i) result = std::max(result, values[i] ^ flip);
  return result;
}

void takeEachSquareRoot(double* values, std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) values[i] = std::sqrt(values[i]);
}

void takeEachExponential(const float* values, float* out, std::int64_t count) {
  const hn::ScalableTag<float> d;
  const auto lanes = static_cast<std::int64_t>(hn::Lanes(d));
  const auto ofVector = [d](const float* in, float* result) HWY_ATTR {
    const auto x = hn::LoadU(d, in);
    // Highway's function takes no NaN, and nothing beyond these, where the result is 0 or infinite already.
    const auto within = hn::Max(hn::Min(x, hn::Set(d, 100)), hn::Set(d, -110));
    hn::StoreU(hn::IfThenElse(hn::Eq(x, x), hn::Exp(d, hn::IfThenElseZero(hn::Eq(x, x), within)), x), d, result);
  };
  std::int64_t i = 0;
  for (; i + lanes <= count; i += lanes) {
    prefetchAhead(values + i);
    ofVector(values + i, out + i);
  }
  std::array<float, hn::MaxLanes(hn::ScalableTag<float>())> rest{};
  std::copy(values + i, values + count, rest.begin());
  ofVector(rest.data(), rest.data());
  std::copy_n(rest.begin(), count - i, out + i);
}

void foldFloatRuns(RunFold fold, const float* values, std::int64_t width, std::int64_t count, double* totals) {
  // Positions, velocities and quaternions.
  if (fold == RunFold::SumOfSquares && width == 2) return sumSquaresOfShortRuns<2>(values, count, totals);
  if (fold == RunFold::SumOfSquares && width == 3) return sumSquaresOfShortRuns<3>(values, count, totals);
  if (fold == RunFold::SumOfSquares && width == 4) return sumSquaresOfShortRuns<4>(values, count, totals);
  foldEachRun(fold, values, width, count, totals);
}

void foldDoubleRuns(RunFold fold, const double* values, std::int64_t width, std::int64_t count, double* totals) {
  foldEachRun(fold, values, width, count, totals);
}

}  // namespace
}  // namespace tdscope::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tdscope {

HWY_EXPORT(foldFloatRuns);
HWY_EXPORT(foldDoubleRuns);
HWY_EXPORT(takeEachSquareRoot);
HWY_EXPORT(takeEachExponential);
HWY_EXPORT(findHighestFlipped);

std::uint64_t highestFlipped(const std::uint64_t* values, std::int64_t count, std::uint64_t flip) {
  return HWY_DYNAMIC_DISPATCH(findHighestFlipped)(values, count, flip);
}

void takeSquareRoots(double* values, std::int64_t count) { HWY_DYNAMIC_DISPATCH(takeEachSquareRoot)(values, count); }

void exponentials(const float* values, float* out, std::int64_t count) {
  HWY_DYNAMIC_DISPATCH(takeEachExponential)(values, out, count);
}

void foldRuns(RunFold fold, const float* values, std::int64_t width, std::int64_t count, double* totals) {
  HWY_DYNAMIC_DISPATCH(foldFloatRuns)(fold, values, width, count, totals);
}

void foldRuns(RunFold fold, const double* values, std::int64_t width, std::int64_t count, double* totals) {
  HWY_DYNAMIC_DISPATCH(foldDoubleRuns)(fold, values, width, count, totals);
}

}  // namespace tdscope
#endif
