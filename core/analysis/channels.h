#pragma once
#include <vector>

#include "core/analysis/column_sums.h"
#include "core/analysis/statistics.h"

namespace tdscope {

/// In C order, the channels take turns with `run` values each.
struct ChannelLayout {
  DType dtype = DType::Float32;
  std::int64_t channels = 1;
  std::int64_t run = 1;

  [[nodiscard]] std::int64_t period() const { return channels * run; }
};

struct PartialChannels {
  ChannelLayout layout;
  std::vector<Moments> totals;  ///< One for each channel.
  ColumnSums pending;           ///< Values that are not in `totals` yet.

  void add(const Block& block);
  void merge(const PartialChannels& later);
  [[nodiscard]] std::vector<Statistics> finish() &&;
};

[[nodiscard]] ScanPlan<PartialChannels> planChannelStatistics(const Tensor& tensor, std::size_t axis);

/// The statistics of each position along `axis`, over all other axes, in one pass. It takes about 150 bytes for each
/// channel and core. Blocks, and throws Error and Cancelled.
[[nodiscard]] std::vector<Statistics> computeChannelStatistics(const Tensor& tensor, std::size_t axis,
                                                               const Job& job = {});

}  // namespace tdscope
