#pragma once
#include <optional>
#include <string>
#include <vector>

#include "core/base/job.h"
#include "core/dict/dataset.h"
#include "core/vocabulary/requests/check.h"

namespace tdscope {

// The parts of checkDataset(). They block, and throw Cancelled.
void checkStructure(const Dataset& dataset, Problems& problems);
void checkValues(const Dataset& dataset, const Job& job, Problems& problems);
void checkSteps(const Dataset& dataset, const Job& job, Problems& problems);

/// Of the filled rows, the gravest first. What cannot be read is a problem, and not a failure.
[[nodiscard]] Problems checkDataset(const Dataset& dataset, const Job& job = {});

}  // namespace tdscope
