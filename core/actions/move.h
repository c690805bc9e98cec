#pragma once
#include <optional>
#include <string>

#include "core/actions/outcome.h"
#include "core/vocabulary/requests/actions.h"

namespace tdscope {

// All of these block, and throw Error for a request that makes no sense.

/// Changes nothing, and reads no value unless it `checksCasts`.
[[nodiscard]] Plan planMove(const Dataset& dataset, const MoveRequest& request, const Job& job = {},
                            bool checksCasts = false);
/// Also throws Error if the plan is refused, and Cancelled. What the result holds is freed with the last copy of it.
[[nodiscard]] Outcome runMove(const Dataset& dataset, const MoveRequest& request, const Job& job = {});

}  // namespace tdscope
