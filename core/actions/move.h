#pragma once
#include <optional>
#include <string>

#include "core/actions/outcome.h"
#include "core/actions/scope.h"
#include "core/device/disk_device.h"
#include "core/vocabulary/requests/actions.h"

namespace tdscope {

// All of these block, and throw Error for a request that makes no sense.

/// Reads no value, and changes nothing.
[[nodiscard]] Plan planMove(const Dataset& dataset, const MoveRequest& request, const Job& job = {});
/// The warnings that take a scan of the values: those that the new dtype cannot hold.
[[nodiscard]] std::vector<std::string> overflowWarnings(const Dataset& dataset, const MoveRequest& request,
                                                        const Job& job = {});
/// Also throws Error if the plan is refused, and Cancelled. What the result holds is freed with the last copy of it.
/// `origin` is the dataset on disk to watch for changes, where `dataset` is only made of its views.
[[nodiscard]] Outcome runMove(const Dataset& dataset, const MoveRequest& request, const Job& job = {},
                              const Dataset* origin = nullptr);

}  // namespace tdscope
