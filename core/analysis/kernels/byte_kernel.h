// Sums columns of one-byte integers, such as a picture's channels, in 16-bit lanes. Highway includes this file once for
// each instruction set.

#if defined(TDSCOPE_BYTE_KERNEL) == defined(HWY_TARGET_TOGGLE)
#ifdef TDSCOPE_BYTE_KERNEL
#undef TDSCOPE_BYTE_KERNEL
#else
#define TDSCOPE_BYTE_KERNEL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <limits>

#include "core/analysis/kernels/column_tile.h"

HWY_BEFORE_NAMESPACE();
namespace tdscope::HWY_NAMESPACE {

/// The tile's first column, into the sums' number `at`. A bool is true whatever byte but 0 it is stored as.
template <bool IsBool, typename Byte>
void sumByteColumn(const column::Tile<Byte> tile, std::size_t at, column::ByteSums& sums) {
  int low = std::numeric_limits<int>::max();
  int high = -low;
  int zeros = 0;
  int sum = 0;
  int squares = 0;
  for (std::int64_t row = 0; row < tile.rows; ++row) {
    const int value = IsBool && *tile[row] != 0 ? 1 : +*tile[row];
    zeros += value == 0 ? 1 : 0;
    low = std::min(value, low);
    high = std::max(value, high);
    sum += value;
    squares += value * value;
  }
  sums.low[at] = static_cast<std::int16_t>(low);
  sums.high[at] = static_cast<std::int16_t>(high);
  sums.zeros[at] = static_cast<std::int16_t>(zeros);
  sums.sum[at] = static_cast<std::int16_t>(sum);
  sums.squares[at] = squares;
}

#if HWY_TARGET != HWY_SCALAR
/// The same for its first vector of columns.
template <bool IsBool, typename D, typename Byte>
HWY_INLINE void sumByteVector(D d, const column::Tile<Byte> tile, std::size_t at, column::ByteSums& sums) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::Repartition<std::uint32_t, D> pairs;
  const hn::RebindToSigned<decltype(pairs)> ints;
  auto low = hn::Set(d, std::numeric_limits<std::int16_t>::max());
  auto high = hn::Neg(low);
  auto zeros = hn::Zero(d);
  auto sum = hn::Zero(d);
  // A square fills its 16 bits, so neighbours are summed as one number, from which the upper ones' sum is taken later.
  auto bothSquares = hn::Zero(pairs);
  auto upperSquares = hn::Zero(pairs);
  for (std::int64_t row = 0; row < tile.rows; ++row) {
    __builtin_prefetch(tile.upcomingAt(row));
    auto value = hn::PromoteTo(d, hn::LoadU(hn::Rebind<Byte, D>(), tile[row]));
    if constexpr (IsBool) value = hn::Min(value, hn::Set(d, 1));
    zeros = hn::Sub(zeros, hn::VecFromMask(d, hn::Eq(value, hn::Zero(d))));
    low = hn::Min(value, low);
    high = hn::Max(value, high);
    sum = hn::Add(sum, value);
    const auto squares = hn::BitCast(pairs, hn::Mul(value, value));
    bothSquares = hn::Add(bothSquares, squares);
    upperSquares = hn::Add(upperSquares, hn::ShiftRight<16>(squares));
  }
  hn::StoreU(low, d, &sums.low[at]);
  hn::StoreU(high, d, &sums.high[at]);
  hn::StoreU(zeros, d, &sums.zeros[at]);
  hn::StoreU(sum, d, &sums.sum[at]);
  hn::StoreInterleaved2(hn::BitCast(ints, hn::Sub(bothSquares, hn::ShiftLeft<16>(upperSquares))),
                        hn::BitCast(ints, upperSquares), ints, &sums.squares[at]);
}
#endif

/// The tile's first `count` columns.
template <bool IsBool, typename Byte>
void sumByteColumns(const column::Tile<Byte> tile, std::int64_t count, column::ByteSums& sums) {
  std::int64_t next = 0;
#if HWY_TARGET != HWY_SCALAR
  const hwy::HWY_NAMESPACE::ScalableTag<std::int16_t> d;
  for (const auto lanes = static_cast<std::int64_t>(Lanes(d)); count >= lanes && next < count; next += lanes) {
    const std::int64_t at = std::min(next, count - lanes);  // the last vector repeats some columns
    sumByteVector<IsBool>(d, tile.from(at), static_cast<std::size_t>(at), sums);
  }
#endif
  for (; next < count; ++next) sumByteColumn<IsBool>(tile.from(next), static_cast<std::size_t>(next), sums);
}

}  // namespace tdscope::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
