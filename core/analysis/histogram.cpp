#include "core/analysis/histogram.h"

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "core/base/error.h"
#include "core/tensor/convert.h"
#include "core/tensor/reading/storage_order.h"

namespace tdscope {
namespace {

double binsPerUnit(double low, double high, std::size_t bins) {
  const double scale = static_cast<double>(bins) / (high - low);
  if (bins > kMaxHistogramBins || !std::isfinite(scale) || scale <= 0) {
    throw Error(ErrorKind::Argument,
                fmt::format("a histogram needs a finite, rising range and 1 to {} bins", kMaxHistogramBins));
  }
  return scale;
}

}  // namespace

void PartialHistogram::add(const Block& block) {
  if (block.isHole()) {
    countRepeated(holeValue(dtype), block.count(), rule, counts);
  } else {
    countIntoBins(dtype, block.data[0], block.count(), rule, counts);
  }
}

void PartialHistogram::merge(const PartialHistogram& later) {
  for (std::size_t i = 0; i < counts.size(); ++i) counts[i] += later.counts[i];
}

BoundedHistogram PartialBoundedHistogram::finish() const {
  const std::vector<std::int64_t>& counts = padded.counts;
  return {.inside = {padded.rule.origin, padded.binWidth, {counts.begin() + 1, counts.end() - 1}},
          .below = counts.front(),
          .above = counts.back()};
}

ScanPlan<PartialHistogram> planHistogram(const Tensor& tensor, double low, double high, std::size_t bins) {
  const BinRule rule{.low = low, .high = high, .origin = low, .scale = binsPerUnit(low, high, bins)};
  const double binWidth = (high - low) / static_cast<double>(bins);
  return planFold<PartialHistogram>(BlockReader(inAnyOrder(tensor)),
                                    {tensor.dtype(), rule, binWidth, std::vector<std::int64_t>(bins)});
}

ScanPlan<PartialBoundedHistogram> planBoundedHistogram(const Tensor& tensor, double low, double high,
                                                       std::size_t bins) {
  constexpr double kLargest = std::numeric_limits<double>::max();
  constexpr double kJustBelowOne = 1 - 0x1p-50;  // keeps `high` itself out of the bin for what lies above
  const BinRule rule{.low = -kLargest,
                     .high = kLargest,
                     .origin = low,
                     .scale = binsPerUnit(low, high, bins) * kJustBelowOne,
                     .firstBin = -1};
  const double binWidth = (high - low) / static_cast<double>(bins);
  return planFold<PartialBoundedHistogram>(
      BlockReader(inAnyOrder(tensor)),
      {.padded = {tensor.dtype(), rule, binWidth, std::vector<std::int64_t>(bins + 2)}});
}

Histogram computeHistogram(const Tensor& tensor, double low, double high, std::size_t bins, const Job& job) {
  return planHistogram(tensor, low, high, bins).run(job);
}

BoundedHistogram computeBoundedHistogram(const Tensor& tensor, double low, double high, std::size_t bins,
                                         const Job& job) {
  return planBoundedHistogram(tensor, low, high, bins).run(job);
}

}  // namespace tdscope
