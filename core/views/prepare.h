#pragma once
#include "core/base/job.h"
#include "core/dict/dataset.h"
#include "core/vocabulary/requests/kept.h"

namespace tdscope {

/// Gives its results to the job's kept scans, and takes none from them. Blocks, and throws Cancelled.
[[nodiscard]] Prepared prepareDataset(const Dataset& dataset, const PrepareRequest& request, const Job& job);

}  // namespace tdscope
