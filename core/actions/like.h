#pragma once
#include <optional>
#include <string>
#include <vector>

#include "core/actions/outcome.h"
#include "core/vocabulary/requests/actions.h"

namespace tdscope {

// All of these block, and throw Error for a request that makes no sense.

/// Changes nothing.
[[nodiscard]] Plan planLike(const Dataset& dataset, const LikeRequest& request);
/// Makes the folder. Also throws Error if the plan is refused, and Cancelled; the destination is then absent.
Plan createLike(const Dataset& dataset, const LikeRequest& request, const Job& job = {});
/// The same, and then opens the result and checks each leaf against the kernel.
[[nodiscard]] Outcome runLike(const Dataset& dataset, const LikeRequest& request, const Job& job = {});

}  // namespace tdscope
