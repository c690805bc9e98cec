#pragma once
#include "core/dict/tensor_dict.h"
#include "core/vocabulary/rows.h"

namespace tdscope {

/// indexNode() on the rows as `ring` counts them: a view of the same storage wherever Ring::storedIndex() exists.
[[nodiscard]] Node indexByAge(const Ring& ring, const Node& node, const Index& index);

}  // namespace tdscope
