#include "core/analysis/kernels/column_sums.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/analysis/kernels/column_tile.h"
#include "core/tensor/convert.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/analysis/kernels/column_sums.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include "core/analysis/kernels/byte_kernel.h"
#include "core/analysis/kernels/complex_kernel.h"
#include "core/analysis/kernels/exact_sum_kernel.h"
// clang-format on

#ifndef TDSCOPE_COLUMN_QUANTITIES
#define TDSCOPE_COLUMN_QUANTITIES
namespace tdscope::column {

/// The sum and the squares are of distances from the pivot, which is one of the column's first values. Where the values
/// need every digit of a double, each has a remainder, which holds what rounding has left out of it.
enum Real : std::int64_t { Sum, Squares, Pivot, Min, Max, SumRemainder, SquaresRemainder, RealCount };
/// A double would round a 64-bit integer, so those have their pivot and extremes here, as the int64 of the same rank.
enum Whole : std::int64_t { Finite, Nan, Inf, Zeros, WholePivot, WholeMin, WholeMax, WholeCount };

constexpr std::int64_t kSignBit = std::numeric_limits<std::int64_t>::min();
constexpr double kLargestPlain = 0x1p320;

/// The quantities of one column, and behind each those of the next columns.
struct Quantities {
  double* reals;
  std::int64_t* wholes;
  std::int64_t width;
  bool hasRemainders;

  double* operator[](Real quantity) const { return reals + quantity * width; }
  std::int64_t* operator[](Whole quantity) const { return wholes + quantity * width; }
  [[nodiscard]] Quantities from(std::int64_t column) const {
    return {reals + column, wholes + column, width, hasRemainders};
  }
};

inline bool needsEveryDigit(DType dtype) { return itemBytes(dtype) > 4 || isComplex(dtype); }

inline bool holdsBytes(DType dtype) { return dtype == DType::UInt8 || dtype == DType::Int8 || dtype == DType::Bool; }

inline bool holdsWideIntegers(DType dtype) { return dtype == DType::Int64 || dtype == DType::UInt64; }

/// False for NaN, and for a value whose square might overflow or underflow.
inline bool isPlain(double value) {
  return std::abs(value) <= kLargestPlain && (std::abs(value) >= 1 / kLargestPlain || value == 0);
}

/// As a pivot, it keeps whole numbers whole, and one outlier cannot make the squares cancel.
template <typename Number>
Number medianOf(Number a, Number b, Number c) {
  return std::clamp(c, std::min(a, b), std::max(a, b));
}

/// From the first plain values of a tile's first column. NaN if there is none.
template <typename Stored>
double pivotOf(const Tile<Stored>& tile) {
  std::array<double, 3> firsts{std::numeric_limits<double>::quiet_NaN()};
  std::size_t found = 0;
  for (std::int64_t row = 0; row < tile.rows && found < firsts.size(); ++row) {
    if (const auto value = static_cast<double>(*tile[row]); isPlain(value)) firsts[found++] = value;
  }
  return found == firsts.size() ? medianOf(firsts[0], firsts[1], firsts[2]) : firsts[0];
}

}  // namespace tdscope::column
#endif

HWY_BEFORE_NAMESPACE();
namespace tdscope::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using column::kTileColumns;
using column::Quantities;
using column::Tile;

constexpr std::int64_t kTileRows = 32;

template <typename D>
HWY_INLINE void addToCounts(D d, std::int64_t* counts, hn::Vec<D> more) {
  hn::StoreU(hn::Add(hn::LoadU(d, counts), more), d, counts);
}

/// Adds a tile's sums. A remainder is found as in DoubleDouble::sumOf().
template <typename D>
HWY_INLINE void addToSums(D d, const Quantities own, hn::Vec<D> sum, hn::Vec<D> squares) {
  const auto add = [&](hn::Vec<D> more, column::Real rounded, column::Real remainder) HWY_ATTR {
    const auto before = hn::LoadU(d, own[rounded]);
    const auto after = hn::Add(before, more);
    hn::StoreU(after, d, own[rounded]);
    if (!own.hasRemainders) return;
    const auto taken = hn::Sub(after, before);
    const auto lost = hn::Add(hn::Sub(before, hn::Sub(after, taken)), hn::Sub(more, taken));
    hn::StoreU(hn::Add(hn::LoadU(d, own[remainder]), lost), d, own[remainder]);
  };
  add(sum, column::Sum, column::SumRemainder);
  add(squares, column::Squares, column::SquaresRemainder);
}

template <typename D, typename Stored>
HWY_INLINE hn::Vec<D> loadReals(D d, const Stored* at) {
  if constexpr (std::is_same_v<Stored, double>) {
    return hn::LoadU(d, at);
  } else if constexpr (std::is_same_v<Stored, float>) {
    return hn::PromoteTo(d, hn::LoadU(hn::Rebind<Stored, D>(), at));
  } else {
    return loadMagnitudes(d, at);
  }
}

/// One vector of columns. Returns false, and changes nothing, if a column has no pivot or its sums cannot be trusted.
template <typename D, typename Stored>
HWY_INLINE bool addPlainColumns(D d, const Tile<Stored> tile, const Quantities own) {
  const hn::RebindToSigned<D> ints;
  const auto pivot = hn::LoadU(d, own[column::Pivot]);
  auto zeros = hn::LoadU(ints, own[column::Zeros]);
  auto low = hn::LoadU(d, own[column::Min]);
  auto high = hn::LoadU(d, own[column::Max]);
  auto sum = hn::Zero(d);
  auto lost = hn::Zero(d);
  const OtherAdder other(d);
  auto squares = hn::Zero(d);
  const auto add = [&](hn::Vec<D> value) HWY_ATTR {
    zeros = hn::Sub(zeros, hn::BitCast(ints, hn::VecFromMask(d, hn::Eq(value, hn::Zero(d)))));
    low = hn::Min(value, low);
    high = hn::Max(value, high);
    const auto gap = hn::Sub(value, pivot);
    if constexpr (std::is_same_v<Stored, double>) {
      addExactly(other, sum, lost, value);
    } else {
      sum = hn::Add(sum, gap);
    }
    squares = hn::Add(squares, hn::Mul(gap, gap));
  };
  // Each row is loaded a turn early, since a magnitude takes long to arrive.
  auto value = loadReals(d, tile[0]);
  __builtin_prefetch(tile.upcomingAt(0));
  for (std::int64_t row = 1; row < tile.rows; ++row) {
    __builtin_prefetch(tile.upcomingAt(row));
    const auto next = loadReals(d, tile[row]);
    add(value);
    value = next;
  }
  add(value);
  auto isSound = hn::IsFinite(squares);
  if constexpr (std::is_same_v<Stored, double>) {
    const auto largest = hn::Max(hn::Neg(low), high);
    isSound = hn::And(hn::And(isSound, hn::Le(largest, hn::Set(d, column::kLargestPlain))),
                      hn::Or(hn::Ge(largest, hn::Set(d, 1 / column::kLargestPlain)), hn::Eq(largest, hn::Zero(d))));
  }
  if constexpr (std::is_same_v<Stored, StoredComplex32>)
    isSound = hn::And(isSound, hn::Le(high, hn::Set(d, kLargestFloat16)));
  if (!hn::AllTrue(d, isSound)) return false;
  addToCounts(ints, own[column::Finite], hn::Set(ints, tile.rows));
  hn::StoreU(zeros, ints, own[column::Zeros]);
  hn::StoreU(low, d, own[column::Min]);
  hn::StoreU(high, d, own[column::Max]);
  if constexpr (std::is_same_v<Stored, double>) {
    // From the values' sum to that of their distances. Each half of the pivot's digits times the rows is exact.
    const auto upper = hn::And(pivot, hn::BitCast(d, hn::Set(ints, -(std::int64_t{1} << 26))));
    const auto rows = hn::Set(d, static_cast<double>(-tile.rows));
    addExactly(other, sum, lost, hn::Mul(upper, rows));
    addExactly(other, sum, lost, hn::Mul(hn::Sub(pivot, upper), rows));
    // Narrower types come here too, once widened, and keep no remainders.
    if (own.hasRemainders) {
      hn::StoreU(hn::Add(hn::LoadU(d, own[column::SumRemainder]), lost), d, own[column::SumRemainder]);
    } else {
      sum = hn::Add(sum, lost);
    }
  }
  addToSums(d, own, sum, squares);
  return true;
}

/// The same for two vectors of float32 columns, in fewer steps: only the sums need doubles.
template <typename D>
HWY_INLINE bool addPlainFloatColumns([[maybe_unused]] D d, [[maybe_unused]] const Tile<float> tile,
                                     [[maybe_unused]] const Quantities left) {
#if HWY_TARGET == HWY_SCALAR
  return false;
#else
  const hn::Repartition<float, D> floats;
  const hn::RebindToSigned<decltype(floats)> counts;
  const hn::RebindToSigned<D> ints;
  const Quantities right = left.from(static_cast<std::int64_t>(hn::Lanes(d)));
  const auto leftPivot = hn::LoadU(d, left[column::Pivot]);
  const auto rightPivot = hn::LoadU(d, right[column::Pivot]);
  auto leftSum = hn::Zero(d);
  auto rightSum = hn::Zero(d);
  auto leftSquares = hn::Zero(d);
  auto rightSquares = hn::Zero(d);
  auto zeros = hn::Zero(counts);
  auto low = hn::LoadU(floats, tile[0]);
  auto high = low;
  for (std::int64_t row = 0; row < tile.rows; ++row) {
    __builtin_prefetch(tile.upcomingAt(row));
    const auto value = hn::LoadU(floats, tile[row]);
    zeros = hn::Sub(zeros, hn::BitCast(counts, hn::VecFromMask(floats, hn::Eq(value, hn::Zero(floats)))));
    low = hn::Min(value, low);
    high = hn::Max(value, high);
    const auto leftGap = hn::Sub(loadReals(d, tile[row]), leftPivot);
    const auto rightGap = hn::Sub(loadReals(d, tile[row] + hn::Lanes(d)), rightPivot);
    leftSum = hn::Add(leftSum, leftGap);
    rightSum = hn::Add(rightSum, rightGap);
    leftSquares = hn::Add(leftSquares, hn::Mul(leftGap, leftGap));
    rightSquares = hn::Add(rightSquares, hn::Mul(rightGap, rightGap));
  }
  if (!hn::AllTrue(d, hn::IsFinite(hn::Add(leftSquares, rightSquares)))) return false;
  const auto keep = [&](const Quantities own, auto halfOf, auto sum, auto squares) HWY_ATTR {
    addToCounts(ints, own[column::Finite], hn::Set(ints, tile.rows));
    addToCounts(ints, own[column::Zeros], hn::PromoteTo(ints, halfOf(zeros)));
    hn::StoreU(hn::Min(hn::PromoteTo(d, halfOf(low)), hn::LoadU(d, own[column::Min])), d, own[column::Min]);
    hn::StoreU(hn::Max(hn::PromoteTo(d, halfOf(high)), hn::LoadU(d, own[column::Max])), d, own[column::Max]);
    addToSums(d, own, sum, squares);
  };
  keep(
      left, [](auto both) HWY_ATTR { return hn::LowerHalf(hn::Half<hn::DFromV<decltype(both)>>(), both); }, leftSum,
      leftSquares);
  keep(
      right, [](auto both) HWY_ATTR { return hn::UpperHalf(hn::Half<hn::DFromV<decltype(both)>>(), both); }, rightSum,
      rightSquares);
  return true;
#endif
}

/// A value too large or too small for the sums goes straight to its channel's `total`.
template <typename Stored>
void addAnyColumn(const Tile<Stored> tile, const Quantities own, Moments& total) {
  DoubleDouble sum;
  double squares = 0;
  for (std::int64_t row = 0; row < tile.rows; ++row) {
    const auto value = static_cast<double>(*tile[row]);
    if (!std::isfinite(value)) {
      ++*own[std::isnan(value) ? column::Nan : column::Inf];
    } else if (!column::isPlain(value)) {
      total.merge(Moments::ofConstant(value, 1));
    } else {
      ++*own[column::Finite];
      *own[column::Zeros] += value == 0 ? 1 : 0;
      *own[column::Min] = std::min(*own[column::Min], value);
      *own[column::Max] = std::max(*own[column::Max], value);
      const DoubleDouble gap = DoubleDouble::sumOf(value, -*own[column::Pivot]);
      sum = sum + gap;
      squares += gap.rounded * gap.rounded;
    }
  }
  const hn::CappedTag<double, 1> one;
  if (own.hasRemainders) *own[column::SumRemainder] += sum.remainder;
  addToSums(one, own, hn::Set(one, sum.rounded), hn::Set(one, squares));
}

/// Calls `start` with each column that has no values yet.
template <typename Start>
HWY_INLINE void forEachNewColumn(const Quantities own, std::int64_t count, const Start& start) {
  const std::int64_t* finite = own[column::Finite];
  if (std::count(finite, finite + count, 0) == 0) return;
  for (std::int64_t at = 0; at < count; ++at) {
    if (finite[at] == 0) start(at);
  }
}

template <typename Stored>
HWY_NOINLINE void addRealTile(const Tile<Stored> tile, Range columns, const Quantities own, std::span<Moments> totals) {
  forEachNewColumn(own, columns.size(), [&](std::int64_t at) {
    own[column::Pivot][at] = own[column::Min][at] = own[column::Max][at] = column::pivotOf(tile.from(at));
  });
  const hn::ScalableTag<double> d;
  const auto lanes = static_cast<std::int64_t>(hn::Lanes(d));
  for (std::int64_t first = 0; first < columns.size(); first += lanes) {
    if constexpr (std::is_same_v<Stored, float>) {
      if (first + 2 * lanes <= columns.size() && addPlainFloatColumns(d, tile.from(first), own.from(first))) {
        first += lanes;
        continue;
      }
    }
    if (first + lanes <= columns.size() && addPlainColumns(d, tile.from(first), own.from(first))) continue;
    for (std::int64_t at = first; at < std::min(first + lanes, columns.size()); ++at) {
      if (!addPlainColumns(hn::CappedTag<double, 1>(), tile.from(at), own.from(at)))
        addAnyColumn(tile.from(at), own.from(at), totals[static_cast<std::size_t>(columns.begin + at) % totals.size()]);
    }
  }
}

/// `flip` turns a uint64 into the int64 of the same rank.
template <typename D>
HWY_INLINE void addIntegerColumns(D d, const Tile<std::int64_t> tile, std::int64_t flip, const Quantities own) {
  const hn::RebindToUnsigned<D> bits;
  const hn::Rebind<double, D> reals;
  // Each half of an integer becomes the mantissa of a double, so a distance is rounded once and cannot overflow.
  const auto upperHalf = [&](auto value) HWY_ATTR {
    return hn::BitCast(reals,
                       hn::Xor(hn::ShiftRight<32>(hn::BitCast(bits, value)), hn::Set(bits, 0x4530'0000'8000'0000U)));
  };
  const auto lowerHalf = [&](auto value) HWY_ATTR {
    return hn::Or(hn::BitCast(reals, hn::And(value, hn::Set(d, 0xFFFF'FFFF))), hn::Set(reals, 0x1p52));
  };
  const auto pivot = hn::LoadU(d, own[column::WholePivot]);
  auto zeros = hn::LoadU(d, own[column::Zeros]);
  auto low = hn::LoadU(d, own[column::WholeMin]);
  auto high = hn::LoadU(d, own[column::WholeMax]);
  auto sum = hn::Zero(reals);
  auto squares = hn::Zero(reals);
  for (std::int64_t row = 0; row < tile.rows; ++row) {
    __builtin_prefetch(tile.upcomingAt(row));
    const auto stored = hn::LoadU(d, tile[row]);
    const auto value = hn::Xor(stored, hn::Set(d, flip));
    zeros = hn::Sub(zeros, hn::VecFromMask(d, hn::Eq(stored, hn::Zero(d))));
    low = hn::Min(value, low);
    high = hn::Max(value, high);
    const auto gap = hn::Add(hn::Sub(upperHalf(value), upperHalf(pivot)), hn::Sub(lowerHalf(value), lowerHalf(pivot)));
    sum = hn::Add(sum, gap);
    squares = hn::Add(squares, hn::Mul(gap, gap));
  }
  addToCounts(d, own[column::Finite], hn::Set(d, tile.rows));
  hn::StoreU(zeros, d, own[column::Zeros]);
  hn::StoreU(low, d, own[column::WholeMin]);
  hn::StoreU(high, d, own[column::WholeMax]);
  addToSums(reals, own, sum, squares);
}

void addIntegerTile(const Tile<std::int64_t> tile, std::int64_t count, std::int64_t flip, const Quantities own) {
  forEachNewColumn(own, count, [&](std::int64_t at) {
    own[column::WholePivot][at] = own[column::WholeMin][at] = own[column::WholeMax][at] =
        column::medianOf(tile[0][at] ^ flip, tile[tile.rows / 2][at] ^ flip, tile[tile.rows - 1][at] ^ flip);
  });
  const hn::ScalableTag<std::int64_t> d;
  const auto lanes = static_cast<std::int64_t>(hn::Lanes(d));
  std::int64_t at = 0;
  for (; at + lanes <= count; at += lanes) addIntegerColumns(d, tile.from(at), flip, own.from(at));
  for (; at < count; ++at) addIntegerColumns(hn::CappedTag<std::int64_t, 1>(), tile.from(at), flip, own.from(at));
}

void addByteSums(const column::ByteSums& sums, std::int64_t rowCount, std::int64_t count, const Quantities own) {
  const auto rows = static_cast<double>(rowCount);
  forEachNewColumn(own, count, [&](std::int64_t at) {
    own[column::Pivot][at] = own[column::Min][at] = own[column::Max][at] =
        std::round(sums.sum[static_cast<std::size_t>(at)] / rows) + 0.0;  // never -0
  });
  const auto eachColumn = [count](auto update) HWY_ATTR {
    for (std::size_t at = 0; at < static_cast<std::size_t>(count); ++at) update(at);
  };
  eachColumn([&](std::size_t at) HWY_ATTR {
    own[column::Finite][at] += rowCount;
    own[column::Zeros][at] += sums.zeros[at];
  });
  eachColumn([&](std::size_t at) HWY_ATTR {
    own[column::Min][at] = std::min<double>(own[column::Min][at], sums.low[at]);
    own[column::Max][at] = std::max<double>(own[column::Max][at], sums.high[at]);
  });
  eachColumn([&](std::size_t at) HWY_ATTR {
    const double pivot = own[column::Pivot][at];
    const double gaps = sums.sum[at] - rows * pivot;
    own[column::Sum][at] += gaps;
    own[column::Squares][at] += sums.squares[at] - pivot * (sums.sum[at] + gaps);
  });
}

void widen(DType dtype, const std::byte* in, double* out, std::int64_t count) { toReals(dtype, in, out, count); }

void widen(DType dtype, const std::byte* in, float* out, std::int64_t count) {
  std::int64_t at = 0;
#if HWY_TARGET == HWY_AVX2
  // Only here is there an instruction for it. It quietens a signalling NaN, which no sum can tell.
  const hn::ScalableTag<float> d;
  const hn::Rebind<hwy::float16_t, decltype(d)> halves;
  for (const auto lanes = static_cast<std::int64_t>(hn::Lanes(d)); dtype == DType::Float16 && at + lanes <= count;
       at += lanes)
    hn::StoreU(hn::PromoteTo(d, hn::LoadU(halves, reinterpret_cast<const hwy::float16_t*>(in) + at)), d, out + at);
#endif
  convertValues(dtype, in + at * itemBytes(dtype), DType::Float32, reinterpret_cast<std::byte*>(out + at), count - at);
}

/// For a dtype with no kernel of its own.
template <typename Wide>
void addWidenedTile(DType dtype, const Tile<std::byte> tile, Range columns, const Quantities own,
                    std::span<Moments> totals) {
  HWY_ALIGN std::array<Wide, kTileRows * kTileColumns> widened;
  const std::int64_t rowsAtOnce = columns.size() * itemBytes(dtype) == tile.stride ? tile.rows : 1;
  for (std::int64_t row = 0; row < tile.rows; row += rowsAtOnce)
    widen(dtype, tile[row], widened.data() + row * columns.size(), rowsAtOnce * columns.size());
  addRealTile<Wide>({widened.data(), tile.rows, columns.size(), tile.upcoming}, columns, own, totals);
}

/// The next tile is fetched in the order of its addresses if it lies in one piece, which memory serves sooner.
column::Upcoming upcomingAfter(const ColumnSums& state, const std::byte* first, std::int64_t rows) {
  const std::int64_t itemSize = itemBytes(state.dtype);
  if (state.width > kTileColumns) return {first + kTileColumns * itemSize, state.width * itemSize, itemSize};
  const bool fitsFloat = itemSize <= 2 || state.dtype == DType::Float32;
  const std::int64_t laneBytes = column::holdsBytes(state.dtype) ? 2 : (fitsFloat ? 4 : 8);
  const auto lanes = static_cast<std::int64_t>(hn::Lanes(hn::ScalableTag<std::uint8_t>())) / laneBytes;
  return {first + rows * state.width * itemSize, lanes * itemSize, rows * itemSize};
}

void addTile(ColumnSums& state, const std::byte* first, std::int64_t rows, Range columns, std::span<Moments> totals) {
  const DType dtype = state.dtype;
  const Quantities own =
      Quantities{state.reals.data(), state.wholes.data(), state.width, column::needsEveryDigit(dtype)}.from(
          columns.begin);
  const column::Upcoming upcoming = upcomingAfter(state, first, rows);
  const auto tileOf = [&]<typename Stored>(Stored) {
    return Tile<Stored>{reinterpret_cast<const Stored*>(first), rows, state.width, upcoming};
  };
  const Tile<std::byte> bytes{first, rows, state.width * itemBytes(dtype), upcoming};
  if (column::holdsBytes(dtype)) {
    column::ByteSums sums;
    if (dtype == DType::Bool) sumByteColumns<true>(tileOf(std::uint8_t{}), columns.size(), sums);
    if (dtype == DType::UInt8) sumByteColumns<false>(tileOf(std::uint8_t{}), columns.size(), sums);
    if (dtype == DType::Int8) sumByteColumns<false>(tileOf(std::int8_t{}), columns.size(), sums);
    addByteSums(sums, rows, columns.size(), own);
  } else if (column::holdsWideIntegers(dtype)) {
    addIntegerTile(tileOf(std::int64_t{}), columns.size(), dtype == DType::UInt64 ? column::kSignBit : 0, own);
  } else if (dtype == DType::Float32) {
    addRealTile(tileOf(float{}), columns, own, totals);
  } else if (dtype == DType::Float64) {
    addRealTile(tileOf(double{}), columns, own, totals);
  } else if (dtype == DType::Complex32) {
    addRealTile(tileOf(StoredComplex32{}), columns, own, totals);
  } else if (dtype == DType::Complex64) {
    addRealTile(tileOf(StoredComplex64{}), columns, own, totals);
  } else if (itemBytes(dtype) <= 2) {
    addWidenedTile<float>(dtype, bytes, columns, own, totals);
  } else {
    addWidenedTile<double>(dtype, bytes, columns, own, totals);
  }
}

void addRows(ColumnSums& state, const std::byte* first, std::int64_t rows, Range columns, std::span<Moments> totals) {
  const std::int64_t tileRows = column::holdsBytes(state.dtype) ? column::ByteSums::kMostRows : kTileRows;
  for (std::int64_t top = 0; top < rows; top += tileRows) {
    for (std::int64_t left = columns.begin; left < columns.end; left += kTileColumns) {
      addTile(state, first + (top * state.width + left - columns.begin) * itemBytes(state.dtype),
              std::min(tileRows, rows - top), {left, std::min(left + kTileColumns, columns.end)}, totals);
    }
  }
}

}  // namespace
}  // namespace tdscope::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tdscope {

HWY_EXPORT(addRows);

ColumnSums ColumnSums::empty(DType dtype, std::int64_t channels) {
  constexpr std::int64_t kFullLanes = 8;
  // Several vectors side by side keep the processor busy while each waits for its last sum.
  constexpr std::int64_t kAmpleWidth = 128;
  const std::int64_t period = channels < kAmpleWidth / 2 ? std::lcm(channels, kFullLanes) : channels;
  const std::int64_t repeats = std::max<std::int64_t>(kAmpleWidth / std::max<std::int64_t>(period, 1), 1);
  return {.dtype = dtype, .width = period * repeats};
}

void ColumnSums::add(const std::byte* values, Range positions, std::span<Moments> totals) {
  // The squares lose digits as the values drift away from the pivot. Narrow types have some to spare.
  const std::int64_t mostRowsToAPivot = column::needsEveryDigit(dtype) ? 2048 : 65536;
  if (reals.empty() || summed >= mostRowsToAPivot * width) {
    mergeInto(totals);
    reals.assign(
        static_cast<std::size_t>((column::needsEveryDigit(dtype) ? column::RealCount : column::SumRemainder) * width),
        0);
    wholes.assign(
        static_cast<std::size_t>((column::holdsWideIntegers(dtype) ? column::WholeCount : column::WholePivot) * width),
        0);
    summed = 0;
  }
  summed += positions.size();
  for (std::int64_t at = positions.begin; at < positions.end;) {
    const Range columns{at % width, std::min(width, at % width + positions.end - at)};
    const std::int64_t rows = columns.size() == width ? (positions.end - at) / width : 1;
    HWY_DYNAMIC_DISPATCH(addRows)(*this, values + (at - positions.begin) * itemBytes(dtype), rows, columns, totals);
    at += rows * columns.size();
  }
}

void ColumnSums::mergeInto(std::span<Moments> totals) const {
  for (std::int64_t at = 0; !reals.empty() && at < width; ++at) {
    const auto real = [&](column::Real quantity) { return *(reals.data() + quantity * width + at); };
    const auto whole = [&](column::Whole quantity) { return *(wholes.data() + quantity * width + at); };
    const auto remainder = [&](column::Real quantity) { return column::needsEveryDigit(dtype) ? real(quantity) : 0; };
    const auto exact = [&](column::Real ofReals, column::Whole ofIntegers) {
      if (dtype == DType::UInt64)
        return DoubleDouble::ofInteger(static_cast<std::uint64_t>(whole(ofIntegers) ^ column::kSignBit));
      return dtype == DType::Int64 ? DoubleDouble::ofInteger(whole(ofIntegers)) : DoubleDouble{real(ofReals)};
    };
    Moments moments = Moments::ofRun({.count = whole(column::Finite),
                                      .zeros = whole(column::Zeros),
                                      .min = exact(column::Min, column::WholeMin),
                                      .max = exact(column::Max, column::WholeMax),
                                      .pivot = exact(column::Pivot, column::WholePivot),
                                      .sum = real(column::Sum),
                                      .squares = real(column::Squares) + remainder(column::SquaresRemainder),
                                      .sumRemainder = remainder(column::SumRemainder)});
    moments.nan = whole(column::Nan);
    moments.inf = whole(column::Inf);
    totals[static_cast<std::size_t>(at) % totals.size()].merge(moments);
  }
}

}  // namespace tdscope
#endif
