#pragma once
#include "core/vocabulary/tensors/dtype.h"

namespace tdscope {

/// The dtype that holds both, by torch's rules.
[[nodiscard]] DType promoted(DType a, DType b);

}  // namespace tdscope
