#pragma once
#include "core/base/job.h"
#include "core/dict/dataset.h"
#include "core/vocabulary/requests/series.h"

namespace tdscope {

/// Reads each leaf together with its predecessor, in one pass. Of a replay buffer it takes the filled rows. Blocks, and
/// throws Error and Cancelled.
[[nodiscard]] Series followSeries(const std::vector<const Dataset*>& checkpoints, const Job& job = {});

}  // namespace tdscope
