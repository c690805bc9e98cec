#pragma once
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace tdscope {

/// A width is a multiple of this, which no vector exceeds.
inline constexpr std::int64_t kSieveLanes = 16;

/// Bounds for each column of some rows of values, and how many values have lain under them. A NaN lies under none, and
/// nothing lies under a NaN.
template <typename Real>
struct SieveColumns {
  using Count = std::conditional_t<sizeof(Real) == 4, std::int32_t, std::int64_t>;

  std::vector<Real> low;
  std::vector<Real> high;
  std::vector<Real> listed;  ///< The same as `high`, or NaN where the values between the two are only to be counted.
  std::vector<Count> below;
  std::vector<Count> notAbove;

  void reset(std::size_t width) {
    for (auto* bounds : {&low, &high, &listed}) bounds->assign(width, std::numeric_limits<Real>::quiet_NaN());
    for (auto* counts : {&below, &notAbove}) counts->assign(width, 0);
  }
};

/// Some neighbours that lie within their bounds: one for each bit, counted from the value at `first`.
struct SieveHit {
  std::uint32_t first = 0;
  std::uint32_t lanes = 0;
};

/// Adds to the counts. The result lies in `room`.
[[nodiscard]] std::span<const SieveHit> sieve(const float* values, std::int64_t rows, SieveColumns<float>& columns,
                                              std::vector<SieveHit>& room);
[[nodiscard]] std::span<const SieveHit> sieve(const double* values, std::int64_t rows, SieveColumns<double>& columns,
                                              std::vector<SieveHit>& room);

}  // namespace tdscope
