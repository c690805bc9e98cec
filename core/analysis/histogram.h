#pragma once
#include <cstdint>
#include <vector>

#include "core/analysis/statistics.h"

namespace tdscope {

/// Counts of finite values in bins of one width. Bin i is [low + i * width, low + (i + 1) * width).
struct Histogram {
  double low = 0;
  double width = 1;
  std::vector<std::int64_t> counts;

  [[nodiscard]] double edge(std::size_t bin) const { return low + static_cast<double>(bin) * width; }
  /// From 0 to 1, for a small plot. It is a square root, which keeps rare values visible beside a tall peak.
  [[nodiscard]] double sketchHeight(std::size_t bin) const;
  /// Neighbouring bins joined until at most `mostBins` remain.
  [[nodiscard]] Histogram coarsened(std::size_t mostBins) const;
};

/// A histogram, and how many finite values it leaves out on either side.
struct BoundedHistogram {
  Histogram inside;
  std::int64_t below = 0;
  std::int64_t above = 0;
};

struct Distribution {
  Statistics statistics;
  /// Up to 1,024 bins over all finite values. Their width is a power of two, and in integer types at least 1.
  Histogram histogram;
};

inline constexpr std::size_t kMaxHistogramBins = 4096;

// Each of these is one pass over the values, on all cores. They block, and throw Error and Cancelled.

/// Needs no range beforehand: the bins widen as the values spread.
[[nodiscard]] Distribution computeDistribution(const Tensor& tensor, const Job& job = {});
/// Values outside [low, high] are left out, and the last bin includes `high`.
[[nodiscard]] Histogram computeHistogram(const Tensor& tensor, double low, double high, std::size_t bins,
                                         const Job& job = {});
[[nodiscard]] BoundedHistogram computeBoundedHistogram(const Tensor& tensor, double low, double high, std::size_t bins,
                                                       const Job& job = {});

}  // namespace tdscope
