#pragma once

#include <array>
#include <string>

#include "core/vocabulary/results/statistics.h"

namespace tdscope {

/// The min, max, mean and standard deviation to so many digits, or `none` for each where no value is finite.
[[nodiscard]] std::array<std::string, 4> finiteTexts(const Statistics& stats, int digits,
                                                     const std::string& none = "–");
/// "3 NaN, 1 inf", or a dash.
[[nodiscard]] std::string describeNotFinite(const Statistics& stats);

}  // namespace tdscope
