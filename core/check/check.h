#pragma once
#include <optional>
#include <string>
#include <vector>

#include "core/base/job.h"
#include "core/episodes/layouts/steps.h"
#include "core/vocabulary/requests/check.h"

namespace tdscope {

// The parts of checkDataset(). They block, and throw Cancelled.
void checkStructure(const Dataset& dataset, Problems& problems);
/// Makes one note of those that say much the same of keys that differ only in a number.
void groupNotes(Problems& problems);
/// `timeline` is the dataset's, if it has one.
void checkValues(const Dataset& dataset, const Dataset* timeline, const Job& job, Problems& problems);
/// Until shards have scanned the values, `problems` lacks theirs and `hasValueProblems` is false.
void checkSteps(const Dataset& dataset, bool hasValueProblems, const Job& job, Problems& problems);

// The classic faults, which checkSteps() looks for. They throw Error too.
/// Also notes the episodes that no flag ends.
void checkEndings(const Steps& steps, const Job& job, Problems& problems);
void checkCameras(const Steps& steps, const Job& job, Problems& problems);
void checkDimensions(const Steps& steps, const Job& job, Problems& problems);
void checkNansAtEnds(const Steps& steps, const Job& job, Problems& problems);

/// Of the filled rows, the gravest first. What cannot be read is a problem, and not a failure.
[[nodiscard]] Problems checkDataset(const Dataset& dataset, const Job& job = {});

}  // namespace tdscope
