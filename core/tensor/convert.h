#pragma once
#include <cstddef>
#include <cstdint>

#include "core/vocabulary/tensors/dtype.h"

namespace tdscope {

/// Casts `count` aligned values as torch does on the CPU: floats round to nearest even (through float32 on the way to a
/// narrower type), floats truncate to integers, integers wrap, and a complex value gives its real part.
void convertValues(DType from, const std::byte* in, DType to, std::byte* out, std::int64_t count);

/// The same, to float16, bfloat16 or float32. Returns whether any result is infinite.
[[nodiscard]] bool convertNotingInfinity(DType from, const std::byte* in, DType to, std::byte* out, std::int64_t count);

/// The values as analyses see them: a bool is 0 or 1, and a complex value is its magnitude.
void toReals(DType from, const std::byte* in, double* out, std::int64_t count);

/// The value, as toReals() gives it, of an element whose bytes are all zero. It is not zero in every dtype.
[[nodiscard]] double holeValue(DType dtype);

}  // namespace tdscope
