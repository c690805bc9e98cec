#pragma once
#include <string>

#include "core/base/job.h"
#include "core/dict/dataset.h"
#include "core/vocabulary/requests/exports.h"

namespace tdscope {

/// Streams, and keeps holes. Blocks. Throws Error and Cancelled, and the file is then as it was.
Exported exportValues(const Dataset& dataset, const ExportRequest& request, const Job& job = {});

}  // namespace tdscope
