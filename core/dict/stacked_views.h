#pragma once
#include "core/dict/tensor_dict.h"

namespace tdscope {

/// What TensorDict::stackedViews() offers for a lazy stack or, `withUneven`, what unevenChild() does.
[[nodiscard]] TensorDict stackSharedKeys(const TensorDict& stack, bool withUneven);
/// True if the stack's stacked views leave out nothing that its members hold.
[[nodiscard]] bool stacksWhole(const TensorDict& stack);

}  // namespace tdscope
