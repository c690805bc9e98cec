#pragma once
#include <array>
#include <string>
#include <vector>

#include "core/vocabulary/results/histogram.h"
#include "core/vocabulary/results/value_range.h"
#include "core/vocabulary/selection.h"

namespace tdscope {

inline constexpr std::array kShownQuantiles{0.01, 0.25, 0.5, 0.75, 0.99};

struct HistogramAnswer {
  Statistics statistics;
  BoundedHistogram bins;
  /// kShownQuantiles of all finite values, whatever the range. Empty if there are none.
  std::vector<double> quantiles;
  bool quantilesAreExact = true;
  bool isSample = false;  ///< It is a draft, and all of it is about a sample of the values.

  [[nodiscard]] bool isValid() const { return quantiles.empty() || quantiles.size() == kShownQuantiles.size(); }
};

struct HistogramRequest {
  using Answer = HistogramAnswer;
  using Draft = HistogramAnswer;

  Selection selection;
  std::size_t mostBins = 64;
  RangeChoice range;  ///< The automatic one has all finite values, less far outliers.
  std::string mask;   ///< As in ProfileOptions.

  [[nodiscard]] bool isValid() const { return mostBins >= 1 && mostBins <= kMaxHistogramBins; }
};

}  // namespace tdscope
