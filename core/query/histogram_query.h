#pragma once
#include <array>
#include <functional>
#include <optional>

#include "core/analysis/histogram.h"
#include "core/analysis/sample_values.h"
#include "core/dict/dataset.h"

namespace tdscope {

struct HistogramRequest {
  Selection selection;
  std::size_t mostBins = 64;
  std::optional<ValueRange> range;  ///< By default all finite values, less far outliers.
};

inline constexpr std::array kShownQuantiles{0.01, 0.25, 0.5, 0.75, 0.99};

struct HistogramAnswer {
  Statistics statistics;
  BoundedHistogram bins;
  std::vector<double>
      quantiles;  ///< kShownQuantiles of all finite values, whatever the range. Empty if there are none.
  bool quantilesAreExact = true;
  bool isSample = false;  ///< It is a draft, and all of it is about a sample of the values.
};

/// Where counting takes a long scan, `draft` is first given a quick answer. Blocks, and throws Error and Cancelled.
[[nodiscard]] HistogramAnswer queryHistogram(const Dataset& dataset, const HistogramRequest& request, const Job& job,
                                             const std::function<void(HistogramAnswer)>& draft = {});

}  // namespace tdscope
