#pragma once
#include "core/base/job.h"
#include "core/dict/dataset.h"
#include "core/vocabulary/requests/find.h"

namespace tdscope {

/// Blocks, and throws Error and Cancelled.
[[nodiscard]] FoundRows findRows(const Dataset& dataset, const FindRequest& request, const Job& job = {});

}  // namespace tdscope
