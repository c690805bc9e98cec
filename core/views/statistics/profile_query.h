#pragma once
#include "core/base/job.h"
#include "core/dict/dataset.h"
#include "core/vocabulary/requests/profile.h"

namespace tdscope {

/// Blocks, and throws Error and Cancelled.
[[nodiscard]] std::vector<LeafProfile> queryProfiles(const Dataset& dataset, const ProfileRequest& request,
                                                     const Job& job = {});

}  // namespace tdscope
