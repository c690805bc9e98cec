#pragma once
#include <cstddef>

#include "core/vocabulary/tensors/scalar.h"

namespace tdscope {

/// `bytes` is one aligned element.
[[nodiscard]] Scalar loadScalar(DType dtype, const std::byte* bytes);

}  // namespace tdscope
