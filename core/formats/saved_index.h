#pragma once
#include "core/base/json.h"
#include "core/vocabulary/index.h"

namespace tdscope {

/// The `index` with which tensordict saves a sub-tensordict. Throws Error for a form that it does not write.
[[nodiscard]] Index savedIndex(const Json& json);

}  // namespace tdscope
