// The vector loops take every value as finite, and keep a sum of x * 0 that turns NaN if one is not. Only then are the
// values gone over again, one by one.

#include "core/analysis/kernels/extremes_kernel.h"

#include <algorithm>
#include <numeric>
#include <vector>

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/analysis/kernels/extremes_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace tdscope::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t kVectorBytes = 64;
constexpr std::size_t kPrefetchBytes = 2048;

template <typename T>
using Lanes = hn::CappedTag<T, kVectorBytes / sizeof(T)>;

template <typename T>
HWY_INLINE hn::Vec<Lanes<T>> loadAhead(const T* at) {
  __builtin_prefetch(reinterpret_cast<const char*>(at) + kPrefetchBytes);
  return hn::LoadU(Lanes<T>(), at);
}

template <typename D>
HWY_INLINE bool isAllFinite(D d, hn::Vec<D> timesZero) {
  return hn::AllTrue(d, hn::Eq(timesZero, timesZero));
}

template <typename T>
HWY_INLINE bool mergeFiniteRun(const T* values, std::size_t count, Extremes& cell) {
  const Lanes<T> d;
  const std::size_t lanes = hn::Lanes(d);
  if (count < lanes) return false;
  auto low = hn::LoadU(d, values + count - lanes);  // the tail; seeing a value twice does no harm
  auto high = low;
  auto timesZero = hn::Mul(low, hn::Zero(d));
  std::size_t at = 0;
  for (; at + 2 * lanes <= count; at += 2 * lanes) {
    const auto a = loadAhead(values + at);
    const auto b = loadAhead(values + at + lanes);
    low = hn::Min(low, hn::Min(a, b));
    high = hn::Max(high, hn::Max(a, b));
    timesZero = hn::Add(timesZero, hn::MulAdd(a, hn::Zero(d), hn::Mul(b, hn::Zero(d))));
  }
  const auto rest = hn::LoadU(d, values + std::min(at, count - lanes));
  if (!isAllFinite(d, hn::MulAdd(rest, hn::Zero(d), timesZero))) return false;
  cell.merge({hn::GetLane(hn::MinOfLanes(d, hn::Min(low, rest))), hn::GetLane(hn::MaxOfLanes(d, hn::Max(high, rest)))});
  return true;
}

template <typename T>
void mergeAllRuns(std::span<const T> values, std::size_t runLength, Extremes* cells) {
  for (std::size_t at = 0; at < values.size(); at += runLength, ++cells) {
    const std::span<const T> run = values.subspan(at, std::min(runLength, values.size() - at));
    if (mergeFiniteRun(run.data(), run.size(), *cells)) continue;
    for (const T value : run) cells->add(value);
  }
}

/// Folds stretches of `period` values onto one another. Returns false if a value is not finite.
template <typename T>
bool foldFinite(std::span<const T> values, std::size_t period, T* lows, T* highs) {
  const Lanes<T> d;
  const std::size_t lanes = hn::Lanes(d);
  std::copy_n(values.data(), period, lows);
  std::copy_n(values.data(), period, highs);
  auto timesZero = hn::Zero(d);
  for (std::size_t start = 0; start < values.size(); start += period) {
    for (std::size_t i = 0; i < period; i += lanes) {
      const std::size_t at = std::min(i, period - lanes);
      const auto value = loadAhead(values.data() + start + at);
      hn::StoreU(hn::Min(hn::LoadU(d, lows + at), value), d, lows + at);
      hn::StoreU(hn::Max(hn::LoadU(d, highs + at), value), d, highs + at);
      timesZero = hn::MulAdd(value, hn::Zero(d), timesZero);
    }
  }
  return isAllFinite(d, timesZero);
}

template <typename T>
void addRows(std::span<const T> values, std::size_t columnCount, std::size_t columnStep, Extremes* cells) {
  for (std::size_t start = 0; start < values.size(); start += columnCount) {
    Extremes* cell = cells;
    for (std::size_t column = 0; column < columnCount; ++cell) {
      for (const std::size_t end = std::min(column + columnStep, columnCount); column < end; ++column)
        cell->add(values[start + column]);
    }
  }
}

template <typename T>
void mergeAllColumns(std::span<const T> values, std::size_t columnCount, std::size_t columnStep, Extremes* cells) {
  // A narrow row is taken several at a time, so that each lane always meets the same column.
  constexpr std::size_t kWideRow = 64;
  const std::size_t period = columnCount < kWideRow ? std::lcm(columnCount, hn::Lanes(Lanes<T>())) : columnCount;
  std::size_t folded = values.size() / period * period;
  thread_local std::vector<T> ends;
  if (folded > 2 * period) ends.resize(2 * period);
  if (folded > 2 * period && foldFinite(values.first(folded), period, ends.data(), ends.data() + period)) {
    addRows<T>(ends, columnCount, columnStep, cells);
  } else {
    folded = 0;
  }
  addRows(values.subspan(folded), columnCount, columnStep, cells);
}

void floatRuns(std::span<const float> values, std::size_t runLength, Extremes* cells) {
  mergeAllRuns(values, runLength, cells);
}
void doubleRuns(std::span<const double> values, std::size_t runLength, Extremes* cells) {
  mergeAllRuns(values, runLength, cells);
}
void floatColumns(std::span<const float> values, std::size_t columnCount, std::size_t columnStep, Extremes* cells) {
  mergeAllColumns(values, columnCount, columnStep, cells);
}
void doubleColumns(std::span<const double> values, std::size_t columnCount, std::size_t columnStep, Extremes* cells) {
  mergeAllColumns(values, columnCount, columnStep, cells);
}

}  // namespace
}  // namespace tdscope::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tdscope {

HWY_EXPORT(floatRuns);
HWY_EXPORT(doubleRuns);
HWY_EXPORT(floatColumns);
HWY_EXPORT(doubleColumns);

void mergeRuns(std::span<const float> values, std::size_t runLength, Extremes* cells) {
  HWY_DYNAMIC_DISPATCH(floatRuns)(values, runLength, cells);
}
void mergeRuns(std::span<const double> values, std::size_t runLength, Extremes* cells) {
  HWY_DYNAMIC_DISPATCH(doubleRuns)(values, runLength, cells);
}
void mergeColumns(std::span<const float> values, std::size_t columnCount, std::size_t columnStep, Extremes* cells) {
  HWY_DYNAMIC_DISPATCH(floatColumns)(values, columnCount, columnStep, cells);
}
void mergeColumns(std::span<const double> values, std::size_t columnCount, std::size_t columnStep, Extremes* cells) {
  HWY_DYNAMIC_DISPATCH(doubleColumns)(values, columnCount, columnStep, cells);
}

}  // namespace tdscope
#endif
