#pragma once
#include "core/vocabulary/requests/sharing.h"

namespace tdscope {

[[nodiscard]] SharedSnapshot shareTree(const ShareRequest& request);
[[nodiscard]] Opened openShared(const OpenSharedRequest& request);

}  // namespace tdscope
