#include "core/analysis/histogram.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "core/analysis/bin_kernel.h"
#include "core/analysis/moments_kernel.h"
#include "core/base/error.h"
#include "core/tensor/blocks.h"
#include "core/tensor/convert.h"
#include "core/tensor/storage_order.h"

namespace tdscope {
namespace {

/// Bins of width 2^exponent on a grid through zero. Every such grid nests in each coarser one, so counts made before
/// the whole range was known can be carried over exactly.
class GrowingBins {
 public:
  explicit GrowingBins(DType dtype) : m_dtype(dtype), m_exponent(isIntegral(dtype) ? 0 : kFinestExponent) {}

  void add(const Block& block) {
    const Moments moments = block.isHole() ? Moments::ofConstant(holeValue(m_dtype), block.count())
                                           : momentsOf(m_dtype, block.data[0], block.count());
    include(moments);
    if (moments.finite == 0) return;
    const BinRule rule{.low = low(),
                       .high = high(),
                       .scale = std::ldexp(1.0, -m_exponent),
                       .firstBin = static_cast<double>(m_firstBin)};
    if (moments.min == moments.max) {
      countRepeated(static_cast<double>(moments.min), moments.finite, rule, m_counts);
    } else {
      countIntoBins(m_dtype, block.data[0], block.count(), rule, m_counts);
    }
  }

  void merge(const GrowingBins& other) {
    include(other.m_moments);
    other.pourInto(*this);
  }

  [[nodiscard]] Distribution finish() const {
    const double width = std::ldexp(1.0, m_exponent);
    Distribution result{statisticsOf(m_moments, m_dtype), {static_cast<double>(m_firstBin) * width, width, m_counts}};
    if (m_moments.finite > 0 && low() == high() && !isIntegral(m_dtype)) result.histogram = {low(), 0, m_counts};
    return result;
  }

 private:
  static constexpr std::int64_t kMostBins = 1024;
  static constexpr int kFinestExponent = -1022;

  [[nodiscard]] double low() const { return static_cast<double>(m_moments.min); }
  [[nodiscard]] double high() const { return static_cast<double>(m_moments.max); }
  [[nodiscard]] static std::int64_t binOf(double value, int exponent) {
    return static_cast<std::int64_t>(std::floor(std::ldexp(value, -exponent)));
  }

  void include(const Moments& moments) {
    const Moments before = m_moments;
    m_moments.merge(moments);
    if (m_moments.finite == 0 || (before.min == m_moments.min && before.max == m_moments.max)) return;

    // Bin numbers must stay exact in a double.
    constexpr int kBinNumberBits = 52;
    const double largest = std::max(-low(), high());
    int exponent = largest > 0 ? std::max(m_exponent, std::ilogb(largest) - kBinNumberBits) : m_exponent;
    while (binOf(high(), exponent) - binOf(low(), exponent) >= kMostBins) ++exponent;

    GrowingBins old(m_dtype);
    old.m_exponent = std::exchange(m_exponent, exponent);
    old.m_firstBin = std::exchange(m_firstBin, binOf(low(), exponent));
    old.m_counts = std::exchange(
        m_counts, std::vector<std::int64_t>(static_cast<std::size_t>(binOf(high(), exponent) - m_firstBin + 1)));
    old.pourInto(*this);
  }

  void pourInto(GrowingBins& wider) const {
    constexpr int kWidestShift = 63;
    const int shift = std::min(wider.m_exponent - m_exponent, kWidestShift);
    for (std::size_t i = 0; i < m_counts.size(); ++i) {
      // Clamped, since a value so small that scaling rounds it to zero can fall one bin short of the range.
      const std::int64_t bin = ((m_firstBin + static_cast<std::int64_t>(i)) >> shift) - wider.m_firstBin;
      wider.m_counts[static_cast<std::size_t>(std::clamp<std::int64_t>(bin, 0, std::ssize(wider.m_counts) - 1))] +=
          m_counts[i];
    }
  }

  DType m_dtype;
  Moments m_moments;
  int m_exponent;
  std::int64_t m_firstBin = 0;
  std::vector<std::int64_t> m_counts;
};

struct FixedBins {
  std::vector<std::int64_t> counts;

  void merge(const FixedBins& other) {
    std::transform(counts.begin(), counts.end(), other.counts.begin(), counts.begin(), std::plus<>());
  }
};

double binsPerUnit(double low, double high, std::size_t bins) {
  const double scale = static_cast<double>(bins) / (high - low);
  if (bins > kMaxHistogramBins || !std::isfinite(scale) || scale <= 0) {
    throw Error(ErrorKind::Argument,
                fmt::format("a histogram needs a finite, rising range and 1 to {} bins", kMaxHistogramBins));
  }
  return scale;
}

std::vector<std::int64_t> countByRule(const Tensor& tensor, const BinRule& rule, std::size_t bins, const Job& job) {
  const auto add = [&rule, dtype = tensor.dtype()](FixedBins& part, const Block& block) {
    block.isHole() ? countRepeated(holeValue(dtype), block.count(), rule, part.counts)
                   : countIntoBins(dtype, block.data[0], block.count(), rule, part.counts);
  };
  return foldBlocks(BlockReader(inStorageOrder(tensor)), job, FixedBins{std::vector<std::int64_t>(bins)}, add).counts;
}

}  // namespace

Distribution computeDistribution(const Tensor& tensor, const Job& job) {
  const auto add = [](GrowingBins& bins, const Block& block) { bins.add(block); };
  return foldBlocks(BlockReader(inStorageOrder(tensor)), job, GrowingBins(tensor.dtype()), add).finish();
}

Histogram computeHistogram(const Tensor& tensor, double low, double high, std::size_t bins, const Job& job) {
  const BinRule rule{.low = low, .high = high, .origin = low, .scale = binsPerUnit(low, high, bins)};
  return {low, (high - low) / static_cast<double>(bins), countByRule(tensor, rule, bins, job)};
}

BoundedHistogram computeBoundedHistogram(const Tensor& tensor, double low, double high, std::size_t bins,
                                         const Job& job) {
  // One more bin at each end takes all that lies beyond. The scale shrinks a hair, so that `high` itself stays inside.
  constexpr double kLargest = std::numeric_limits<double>::max();
  constexpr double kHair = 1 - 0x1p-50;
  const BinRule rule{-kLargest, kLargest, low, binsPerUnit(low, high, bins) * kHair, -1};
  const std::vector<std::int64_t> counts = countByRule(tensor, rule, bins + 2, job);
  return {{low, (high - low) / static_cast<double>(bins), {counts.begin() + 1, counts.end() - 1}},
          counts.front(),
          counts.back()};
}

}  // namespace tdscope
