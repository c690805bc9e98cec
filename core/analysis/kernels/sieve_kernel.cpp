#include "core/analysis/kernels/sieve_kernel.h"

#include <array>

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/analysis/kernels/sieve_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace tdscope::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// It goes down one vector of columns at a time, so that their bounds and counts stay in registers.
template <typename Real>
std::span<const SieveHit> sieveRows(const Real* values, std::int64_t rows, SieveColumns<Real>& columns,
                                    std::vector<SieveHit>& room) {
  const hn::CappedTag<Real, kSieveLanes> d;
  const hn::RebindToSigned<decltype(d)> counts;
  const std::size_t width = columns.low.size();
  const std::size_t count = static_cast<std::size_t>(rows) * width;
  if (room.size() < count / hn::Lanes(d)) room.resize(count / hn::Lanes(d));
  SieveHit* HWY_RESTRICT hit = room.data();
  for (std::size_t column = 0; column < width; column += hn::Lanes(d)) {
    const auto low = hn::LoadU(d, &columns.low[column]);
    const auto high = hn::LoadU(d, &columns.high[column]);
    const auto isListed = hn::Eq(hn::LoadU(d, &columns.listed[column]), high);
    auto below = hn::LoadU(counts, &columns.below[column]);
    auto notAbove = hn::LoadU(counts, &columns.notAbove[column]);
    for (std::size_t at = column; at < count; at += width) {
      __builtin_prefetch(values + at + count);
      const auto some = hn::LoadU(d, values + at);
      const auto isBelow = hn::Lt(some, low);
      const auto isNotAbove = hn::Le(some, high);
      below = hn::Sub(below, hn::BitCast(counts, hn::VecFromMask(d, isBelow)));
      notAbove = hn::Sub(notAbove, hn::BitCast(counts, hn::VecFromMask(d, isNotAbove)));
      std::array<std::uint8_t, 8> bits{};
      hn::StoreMaskBits(d, hn::And(hn::AndNot(isBelow, isNotAbove), isListed), bits.data());
      const std::uint32_t lanes = bits[0] | static_cast<std::uint32_t>(bits[1] << 8U);
      *hit = {static_cast<std::uint32_t>(at), lanes};  // with no branch, which would often be mispredicted
      hit += lanes != 0 ? 1 : 0;
    }
    hn::StoreU(below, counts, &columns.below[column]);
    hn::StoreU(notAbove, counts, &columns.notAbove[column]);
  }
  return {room.data(), hit};
}

std::span<const SieveHit> sieveFloats(const float* values, std::int64_t rows, SieveColumns<float>& columns,
                                      std::vector<SieveHit>& room) {
  return sieveRows(values, rows, columns, room);
}

std::span<const SieveHit> sieveDoubles(const double* values, std::int64_t rows, SieveColumns<double>& columns,
                                       std::vector<SieveHit>& room) {
  return sieveRows(values, rows, columns, room);
}

}  // namespace
}  // namespace tdscope::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tdscope {

HWY_EXPORT(sieveFloats);
HWY_EXPORT(sieveDoubles);

std::span<const SieveHit> sieve(const float* values, std::int64_t rows, SieveColumns<float>& columns,
                                std::vector<SieveHit>& room) {
  return HWY_DYNAMIC_DISPATCH(sieveFloats)(values, rows, columns, room);
}

std::span<const SieveHit> sieve(const double* values, std::int64_t rows, SieveColumns<double>& columns,
                                std::vector<SieveHit>& room) {
  return HWY_DYNAMIC_DISPATCH(sieveDoubles)(values, rows, columns, room);
}

}  // namespace tdscope
#endif
