#pragma once
#include "core/check/findings.h"
#include "core/episodes/finder/episode_scan.h"
#include "core/scan/scans.h"

namespace tdscope {

// The mistakes that environments and data pipelines make again and again. Each finding is a strong hint, and no proof.
// These add their scans, and throw Error.

/// Dead and saturated dimensions of actions and observations.
void checkDimensions(const Scans& scans, StepsInput input, Findings& findings);
/// A time limit that is recorded as termination, and frozen cameras. Also notes the episodes that no flag ends.
void checkEpisodes(const Scans& scans, StepsInput input, Findings& findings);
/// Whether the leaves that `problems` blame have their NaNs only where episodes end.
void checkNansAtEnds(const Scans& scans, StepsInput input, const Problems& problems, Findings& findings);

}  // namespace tdscope
