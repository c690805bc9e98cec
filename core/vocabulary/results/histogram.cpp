#include "core/vocabulary/results/histogram.h"

#include <algorithm>
#include <cmath>

namespace tdscope {

double Histogram::sketchHeight(std::size_t bin) const {
  return counts[bin] == 0 ? 0
                          : std::sqrt(static_cast<double>(counts[bin]) / static_cast<double>(std::ranges::max(counts)));
}

Histogram Histogram::coarsened(std::size_t mostBins) const {
  const std::size_t group = std::max<std::size_t>(1, (counts.size() + mostBins - 1) / mostBins);
  Histogram result{low, width * static_cast<double>(group),
                   std::vector<std::int64_t>((counts.size() + group - 1) / group)};
  for (std::size_t i = 0; i < counts.size(); ++i) result.counts[i / group] += counts[i];
  return result;
}

}  // namespace tdscope
