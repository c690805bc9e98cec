#pragma once
#include <string>

#include "core/actions/outcome.h"
#include "core/vocabulary/requests/actions.h"

namespace tdscope {

// Both block, and throw Error for a request that makes no sense.

[[nodiscard]] Plan planCopy(const Dataset& dataset, const CopyRequest& request, const Job& job = {});
/// Also throws Error if the plan is refused, and Cancelled. The destination is then absent.
[[nodiscard]] Outcome runCopy(const Dataset& dataset, const CopyRequest& request, const Job& job = {});

}  // namespace tdscope
