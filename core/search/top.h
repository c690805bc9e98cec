#pragma once
#include "core/base/job.h"
#include "core/dict/dataset.h"
#include "core/vocabulary/requests/top.h"

namespace tdscope {

/// One pass on all cores. Blocks, and throws Error and Cancelled.
[[nodiscard]] Ranking rankRows(const Dataset& dataset, const TopRequest& request, const Job& job);

}  // namespace tdscope
