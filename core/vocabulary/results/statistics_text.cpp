#include "core/vocabulary/results/statistics_text.h"

#include "core/base/text.h"

namespace tdscope {

std::array<std::string, 4> finiteTexts(const Statistics& stats, int digits, const std::string& none) {
  if (!stats.finite) return {none, none, none, none};
  return {formatBriefly(stats.finite->min, digits), formatBriefly(stats.finite->max, digits),
          formatBriefly(stats.finite->mean, digits), formatBriefly(stats.finite->std, digits)};
}

std::string describeNotFinite(const Statistics& stats) {
  std::vector<std::string> parts;
  if (stats.nan > 0) parts.push_back(formatCount(stats.nan) + " NaN");
  if (stats.inf > 0) parts.push_back(formatCount(stats.inf) + " inf");
  return parts.empty() ? "–" : join(parts, ", ");
}

}  // namespace tdscope
