#pragma once
#include <cstddef>

#include "core/analysis/moments.h"
#include "core/vocabulary/tensors/dtype.h"

namespace tdscope {

/// The part of momentsOf() for a run of float8 values of any kind. `count` is a multiple of 128, and not zero.
[[nodiscard]] Moments momentsOfFloat8(DType dtype, const std::byte* values, std::size_t count);

}  // namespace tdscope
