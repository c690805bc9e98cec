#include "core/analysis/column_sums.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/tensor/convert.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/analysis/column_sums.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

#ifndef TDSCOPE_COLUMN_QUANTITIES
#define TDSCOPE_COLUMN_QUANTITIES
namespace tdscope::column {
/// The sum and the squares are of distances from the pivot, which is the column's first finite value.
enum Quantity : std::int64_t { Finite, Nan, Inf, Zeros, Pivot, Min, Max, Sum, Squares, QuantityCount };
}  // namespace tdscope::column
#endif

HWY_BEFORE_NAMESPACE();
namespace tdscope::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// One vector of columns. Returns false, and changes nothing, if a value is not finite or a column has no pivot.
template <typename D>
HWY_INLINE bool addFiniteColumns(D d, const double* tile, std::int64_t rows, std::int64_t stride, double* sums,
                                 std::int64_t width) {
  const auto finite = hn::LoadU(d, sums + column::Finite * width);
  if (!hn::AllFalse(d, hn::Eq(finite, hn::Zero(d)))) return false;
  const auto pivot = hn::LoadU(d, sums + column::Pivot * width);
  auto zeros = hn::LoadU(d, sums + column::Zeros * width);
  auto low = hn::LoadU(d, sums + column::Min * width);
  auto high = hn::LoadU(d, sums + column::Max * width);
  auto sum = hn::LoadU(d, sums + column::Sum * width);
  auto squares = hn::LoadU(d, sums + column::Squares * width);
  for (std::int64_t row = 0; row < rows; ++row) {
    const auto value = hn::LoadU(d, tile + row * stride);
    zeros = hn::Add(zeros, hn::IfThenElseZero(hn::Eq(value, hn::Zero(d)), hn::Set(d, 1)));
    low = hn::Min(low, value);
    high = hn::Max(high, value);
    const auto gap = hn::Sub(value, pivot);
    sum = hn::Add(sum, gap);
    squares = hn::MulAdd(gap, gap, squares);
  }
  if (!hn::AllTrue(d, hn::IsFinite(squares))) return false;
  hn::StoreU(hn::Add(finite, hn::Set(d, static_cast<double>(rows))), d, sums + column::Finite * width);
  hn::StoreU(zeros, d, sums + column::Zeros * width);
  hn::StoreU(low, d, sums + column::Min * width);
  hn::StoreU(high, d, sums + column::Max * width);
  hn::StoreU(sum, d, sums + column::Sum * width);
  hn::StoreU(squares, d, sums + column::Squares * width);
  return true;
}

void addAnyColumn(const double* tile, std::int64_t rows, std::int64_t stride, double* sums, std::int64_t width) {
  const auto own = [=](column::Quantity quantity) -> double& { return sums[quantity * width]; };
  for (std::int64_t row = 0; row < rows; ++row) {
    const double value = tile[row * stride];
    if (!std::isfinite(value)) {
      own(std::isnan(value) ? column::Nan : column::Inf) += 1;
      continue;
    }
    if (own(column::Finite)++ == 0) own(column::Pivot) = own(column::Min) = own(column::Max) = value;
    own(column::Zeros) += value == 0 ? 1 : 0;
    own(column::Min) = std::min(own(column::Min), value);
    own(column::Max) = std::max(own(column::Max), value);
    const double gap = value - own(column::Pivot);
    own(column::Sum) += gap;
    own(column::Squares) += gap * gap;
  }
}

void addTile(const double* tile, std::int64_t rows, std::int64_t columns, double* sums, std::int64_t width) {
  const hn::ScalableTag<double> d;
  const auto lanes = static_cast<std::int64_t>(hn::Lanes(d));
  for (std::int64_t first = 0; first < columns; first += lanes) {
    if (first + lanes <= columns && addFiniteColumns(d, tile + first, rows, columns, sums + first, width)) continue;
    for (std::int64_t at = first; at < std::min(first + lanes, columns); ++at) {
      if (!addFiniteColumns(hn::CappedTag<double, 1>(), tile + at, rows, columns, sums + at, width))
        addAnyColumn(tile + at, rows, columns, sums + at, width);
    }
  }
}

}  // namespace
}  // namespace tdscope::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tdscope {

HWY_EXPORT(addTile);

namespace {

constexpr std::int64_t kTileColumns = 256;
constexpr std::int64_t kTileValues = 2048;  // half of the first-level cache
constexpr std::int64_t kFullLanes = 8;

void addRows(ColumnSums& state, const std::byte* first, std::int64_t rows, Range columns) {
  HWY_ALIGN_MAX std::array<double, kTileValues> tile;
  const std::int64_t tileRows = kTileValues / std::min(columns.size(), kTileColumns);
  for (std::int64_t top = 0; top < rows; top += tileRows) {
    const std::int64_t height = std::min(tileRows, rows - top);
    for (std::int64_t left = 0; left < columns.size(); left += kTileColumns) {
      const std::int64_t breadth = std::min(kTileColumns, columns.size() - left);
      const std::int64_t rowsAtOnce = breadth == state.width ? height : 1;
      for (std::int64_t row = 0; row < height; row += rowsAtOnce) {
        toReals(state.dtype, first + ((top + row) * state.width + left) * itemBytes(state.dtype),
                tile.data() + row * breadth, rowsAtOnce * breadth);
      }
      HWY_DYNAMIC_DISPATCH(addTile)
      (tile.data(), height, breadth, state.sums.data() + columns.begin + left, state.width);
    }
  }
}

}  // namespace

bool ColumnSums::takes(DType dtype) { return itemBytes(dtype) <= 4 && !isComplex(dtype); }

ColumnSums ColumnSums::empty(DType dtype, std::int64_t channels) {
  const std::int64_t period = channels < kTileColumns / 4 ? std::lcm(channels, kFullLanes) : channels;
  // Several vectors side by side keep the processor busy while each waits for its last sum.
  const std::int64_t repeats = std::max<std::int64_t>(kTileColumns / 2 / std::max<std::int64_t>(period, 1), 1);
  return {.dtype = dtype, .width = period * repeats};
}

void ColumnSums::add(const std::byte* values, Range positions, std::span<Moments> totals) {
  // A pivot far from the mean costs the variance as many digits as this number has.
  constexpr std::int64_t kMostRowsToAPivot = 65536;
  if (sums.empty() || summed > kMostRowsToAPivot * width) {
    mergeInto(totals);
    sums.assign(static_cast<std::size_t>(column::QuantityCount * width), 0);
    summed = 0;
  }
  summed += positions.size();
  for (std::int64_t at = positions.begin; at < positions.end;) {
    const Range columns{at % width, std::min(width, at % width + positions.end - at)};
    const std::int64_t rows = columns.size() == width ? (positions.end - at) / width : 1;
    addRows(*this, values + (at - positions.begin) * itemBytes(dtype), rows, columns);
    at += rows * columns.size();
  }
}

void ColumnSums::mergeInto(std::span<Moments> totals) const {
  for (std::int64_t at = 0; !sums.empty() && at < width; ++at) {
    const auto own = [&](column::Quantity quantity) { return *(sums.data() + quantity * width + at); };
    const auto count = [&](column::Quantity quantity) { return static_cast<std::int64_t>(own(quantity)); };
    Moments moments = Moments::ofRun({.count = count(column::Finite),
                                      .zeros = count(column::Zeros),
                                      .min = {own(column::Min)},
                                      .max = {own(column::Max)},
                                      .pivot = {own(column::Pivot)},
                                      .sum = own(column::Sum),
                                      .squares = own(column::Squares)});
    moments.nan = count(column::Nan);
    moments.inf = count(column::Inf);
    totals[static_cast<std::size_t>(at) % totals.size()].merge(moments);
  }
}

}  // namespace tdscope
#endif
