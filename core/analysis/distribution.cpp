#include "core/analysis/distribution.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/analysis/kernels/bin_kernel.h"
#include "core/tensor/reading/storage_order.h"

namespace tdscope {
namespace {

std::int64_t binOnGrid(double value, int exponent) {
  return static_cast<std::int64_t>(std::floor(std::ldexp(value, -exponent)));
}

/// The bins of `wider` are at least as wide as those of `from`, and cover them.
void addCounts(PartialDistribution& wider, const PartialDistribution& from) {
  constexpr int kWidestShift = 63;
  const int shift = std::min(wider.exponent - from.exponent, kWidestShift);
  for (std::size_t i = 0; i < from.counts.size(); ++i) {
    // Clamped, since a value so small that scaling rounds it to zero can fall one bin short of the range.
    const std::int64_t bin = ((from.firstBin + static_cast<std::int64_t>(i)) >> shift) - wider.firstBin;
    wider.counts[static_cast<std::size_t>(std::clamp<std::int64_t>(bin, 0, std::ssize(wider.counts) - 1))] +=
        from.counts[i];
  }
}

/// Merges the moments in, and widens the bins until they cover the new range.
void includeMoments(PartialDistribution& state, const Moments& moments) {
  const bool rangeGrows = moments.finite > 0 && (moments.min < state.moments.min || moments.max > state.moments.max);
  state.moments.merge(moments);
  if (!rangeGrows) return;

  constexpr std::int64_t kMostBins = 1024;
  constexpr int kBinNumberBits = 52;  // bin numbers must stay exact in a double
  const double low = state.moments.min.rounded;
  const double high = state.moments.max.rounded;
  const double largest = std::max(-low, high);
  int exponent = largest > 0 ? std::max(state.exponent, std::ilogb(largest) - kBinNumberBits) : state.exponent;
  while (binOnGrid(high, exponent) - binOnGrid(low, exponent) >= kMostBins) ++exponent;

  PartialDistribution wider{state.dtype, state.moments, exponent, binOnGrid(low, exponent)};
  wider.counts.resize(static_cast<std::size_t>(binOnGrid(high, exponent) - wider.firstBin + 1));
  addCounts(wider, state);
  state = std::move(wider);
}

}  // namespace

PartialDistribution PartialDistribution::empty(DType dtype) {
  constexpr int kFinestExponent = -1022;
  return {.dtype = dtype, .exponent = isIntegral(dtype) ? 0 : kFinestExponent};
}

void PartialDistribution::add(const Block& block) {
  const Moments found = momentsOfBlock(dtype, block);
  includeMoments(*this, found);
  if (found.finite == 0) return;
  const BinRule rule{.low = moments.min.rounded,
                     .high = moments.max.rounded,
                     .scale = std::ldexp(1.0, -exponent),
                     .firstBin = static_cast<double>(firstBin)};
  if (found.min == found.max) {
    countRepeated(found.min.rounded, found.finite, rule, counts);
  } else {
    countIntoBins(dtype, block.data[0], block.count(), rule, counts);
  }
}

void PartialDistribution::merge(const PartialDistribution& later) {
  includeMoments(*this, later.moments);
  addCounts(*this, later);
}

Distribution PartialDistribution::finish() const {
  const Statistics statistics = statisticsOf(moments, dtype);
  if (moments.min == moments.max && !isIntegral(dtype)) return {statistics, {moments.min.rounded, 0, counts}};
  const double width = std::ldexp(1.0, exponent);
  return {statistics, {static_cast<double>(firstBin) * width, width, counts}};
}

ScanPlan<PartialDistribution> planDistribution(const Tensor& tensor) {
  return planFold(BlockReader(inAnyOrder(tensor)), PartialDistribution::empty(tensor.dtype()));
}

Distribution computeDistribution(const Tensor& tensor, const Job& job) { return planDistribution(tensor).run(job); }

}  // namespace tdscope
