#pragma once
#include "core/dict/tensor_dict.h"

namespace tdscope {

/// What TensorDict::stackedViews() offers for a lazy stack.
[[nodiscard]] TensorDict stackSharedKeys(const TensorDict& stack);

}  // namespace tdscope
