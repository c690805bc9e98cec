#pragma once
#include "core/serial/json.h"
#include "core/vocabulary/tensors/index.h"

namespace tdscope {

/// The `index` with which tensordict saves a sub-tensordict. Throws Error for a form that it does not write.
[[nodiscard]] Index savedIndex(const Json& json);

}  // namespace tdscope
