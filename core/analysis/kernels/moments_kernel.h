#pragma once
#include <cstddef>
#include <cstdint>

#include "core/analysis/moments.h"
#include "core/vocabulary/tensors/dtype.h"

namespace tdscope {

/// The moments of `count` aligned values, read from memory once, with the best vector instructions this processor has.
/// The bits of the answer do not depend on which those are.
[[nodiscard]] Moments momentsOf(DType dtype, const std::byte* values, std::int64_t count);

}  // namespace tdscope
