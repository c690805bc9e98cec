#pragma once
#include <vector>

#include "core/analysis/channels.h"
#include "core/analysis/statistics.h"

namespace tdscope {

struct SampledStatistics {
  std::vector<Statistics> channels;
  std::vector<std::vector<double>> samples;  ///< Some finite values of each; empty if the layout cannot be sieved.
};

/// One value from each stretch of `spacing` positions, at a place in it that looks random.
struct PartialSample {
  ChannelLayout layout;
  std::int64_t spacing = 0;  ///< With 0, none is taken.
  bool isMasked = false;
  std::vector<double> values;
  std::vector<std::int64_t> channels;  ///< Of each, unless there is only one.

  /// As many as makes choosing among them as quick as choosing among the values that they then bracket.
  [[nodiscard]] static PartialSample empty(const ChannelViews& views);
  /// A second view is a mask.
  void add(const Block& block);
  void merge(const PartialSample& later);
  [[nodiscard]] std::vector<std::vector<double>> finish() &&;
};

/// The statistics have the same bits as with no sample.
template <typename State>
struct WithSample {
  State statistics;
  PartialSample sample;

  void add(const Block& block) {
    statistics.add(block);
    sample.add(block);
  }
  void merge(const WithSample& later) {
    statistics.merge(later.statistics);
    sample.merge(later.sample);
  }
  [[nodiscard]] SampledStatistics finish() && { return {{std::move(statistics).finish()}, std::move(sample).finish()}; }
};

/// As the aggregate of a Scan. `IsLone` is quicker, and for one channel with no mask.
template <bool IsLone>
struct SampledStatisticsOf {
  using Result = SampledStatistics;

  bool takesSample = true;

  [[nodiscard]] auto plan(const ChannelViews& channels) const {
    auto [blocks, empty] = [&] {
      if constexpr (IsLone) {
        return foldOfStatistics(channels.views[0]);
      } else {
        return foldOfChannelStatistics(channels);
      }
    }();
    return planFold(
        std::move(blocks),
        WithSample<decltype(empty)>{std::move(empty), takesSample ? PartialSample::empty(channels) : PartialSample()});
  }
};

}  // namespace tdscope
