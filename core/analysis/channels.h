#pragma once
#include <algorithm>
#include <optional>
#include <vector>

#include "core/analysis/kernels/column_sums.h"
#include "core/analysis/statistics.h"

namespace tdscope {

/// In C order, the channels take turns with `run` values each.
struct ChannelLayout {
  DType dtype = DType::Float32;
  std::int64_t channels = 1;
  std::int64_t run = 1;

  [[nodiscard]] std::int64_t period() const { return channels * run; }
  /// How many of a channel's values lie before a position.
  [[nodiscard]] std::int64_t valuesBefore(std::int64_t channel, std::int64_t position) const {
    return position / period() * run + std::clamp<std::int64_t>(position % period() - channel * run, 0, run);
  }
};

/// Values, and maybe a bool mask of their shape, in the order that is cheapest to read.
struct ChannelViews {
  std::vector<Tensor> views;
  ChannelLayout layout;

  /// With no axis, all values are one channel.
  [[nodiscard]] static ChannelViews of(const Tensor& values, std::optional<std::size_t> axis,
                                       const std::optional<Tensor>& mask = std::nullopt);

  [[nodiscard]] std::int64_t byteSize() const { return views[0].byteSize(); }
};

struct PartialChannels {
  ChannelLayout layout;
  std::vector<Moments> totals;  ///< One for each channel.
  ColumnSums pending;           ///< Values that are not in `totals` yet.
  bool isMasked = false;

  /// A second view is a mask.
  void add(const Block& block);
  void merge(const PartialChannels& later);
  [[nodiscard]] std::vector<Statistics> finish() &&;
};

[[nodiscard]] Fold<PartialChannels> foldOfChannelStatistics(const ChannelViews& channels);
[[nodiscard]] ScanPlan<PartialChannels> planChannelStatistics(const Tensor& tensor, std::size_t axis);
[[nodiscard]] ScanPlan<PartialChannels> planChannelStatistics(const ChannelViews& channels);

/// The statistics of each position along `axis`, over all other axes, in one pass. It takes about 200 bytes for each
/// channel and core. Blocks, and throws Error and Cancelled.
[[nodiscard]] std::vector<Statistics> computeChannelStatistics(const Tensor& tensor, std::size_t axis,
                                                               const Job& job = {});

/// As the aggregate of a Scan.
struct ChannelStatisticsOf {
  using Result = std::vector<Statistics>;

  [[nodiscard]] ScanPlan<PartialChannels> plan(const ChannelViews& channels) const {
    return planChannelStatistics(channels);
  }
};

}  // namespace tdscope
