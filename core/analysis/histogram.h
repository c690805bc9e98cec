#pragma once
#include <cstdint>
#include <vector>

#include "core/analysis/distribution.h"
#include "core/analysis/kernels/bin_kernel.h"
#include "core/vocabulary/results/histogram.h"

// Histograms of a range that is given. computeDistribution() finds the range itself.

namespace tdscope {

struct PartialHistogram {
  DType dtype = DType::Float32;
  BinRule rule;
  double binWidth = 1;
  std::vector<std::int64_t> counts;

  void add(const Block& block);
  void merge(const PartialHistogram& later);
  [[nodiscard]] Histogram finish() const { return {rule.origin, binWidth, counts}; }
};

struct PartialBoundedHistogram {
  PartialHistogram padded;  ///< It has one more bin at each end, which takes all that lies beyond.

  void add(const Block& block) { padded.add(block); }
  void merge(const PartialBoundedHistogram& later) { padded.merge(later.padded); }
  [[nodiscard]] BoundedHistogram finish() const;
};

/// These throw Error unless the range is finite and rising, and there are 1 to kMaxHistogramBins bins.
[[nodiscard]] ScanPlan<PartialHistogram> planHistogram(const Tensor& tensor, double low, double high, std::size_t bins);
[[nodiscard]] ScanPlan<PartialBoundedHistogram> planBoundedHistogram(const Tensor& tensor, double low, double high,
                                                                     std::size_t bins);

// Each of these is one pass over the values, on all cores. They block, and throw Error and Cancelled.

/// Values outside [low, high] are left out, and the last bin includes `high`.
[[nodiscard]] Histogram computeHistogram(const Tensor& tensor, double low, double high, std::size_t bins,
                                         const Job& job = {});
[[nodiscard]] BoundedHistogram computeBoundedHistogram(const Tensor& tensor, double low, double high, std::size_t bins,
                                                       const Job& job = {});

/// As the aggregate of a Scan.
struct BoundedHistogramOf {
  using Result = BoundedHistogram;

  double low = 0;
  double high = 1;
  std::size_t bins = 1;

  [[nodiscard]] ScanPlan<PartialBoundedHistogram> plan(const Tensor& values) const {
    return planBoundedHistogram(values, low, high, bins);
  }
};

}  // namespace tdscope
