#pragma once
#include <cstdint>
#include <vector>

#include "core/vocabulary/results/statistics.h"
#include "core/vocabulary/validation.h"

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
  [[nodiscard]] bool isValid() const {
    return std::ranges::all_of(counts, [](std::int64_t count) { return areCounts({count}); });
  }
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

}  // namespace tdscope
