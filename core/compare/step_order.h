#pragma once
#include <string>
#include <vector>

#include "core/vocabulary/requests/series.h"

namespace tdscope {

/// Checkpoints in the order of the numbers by which their paths differ. One with no number keeps its place, unless it
/// is called final, last or latest.
[[nodiscard]] std::vector<SeriesStep> orderCheckpoints(const std::vector<std::string>& paths);

}  // namespace tdscope
