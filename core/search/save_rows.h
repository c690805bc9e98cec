#pragma once
#include "core/base/job.h"
#include "core/dict/dataset.h"
#include "core/search/find.h"

namespace tdscope {

/// Blocks, and throws Error and Cancelled; the destination is then absent.
[[nodiscard]] Caveats saveFoundRows(const Dataset& dataset, const SaveFoundRequest& request, const Job& job = {});

}  // namespace tdscope
