#pragma once
#include <span>

#include "core/tensor/tensor.h"

namespace tdscope {

// New tensors in C order, which can be written. All throw Error for a shape past the limits, or a lack of room.

/// Its values are unspecified.
[[nodiscard]] Tensor emptyTensor(DType dtype, const Shape& shape);
/// Every element is `value`, cast as torch casts.
[[nodiscard]] Tensor fullTensor(DType dtype, const Shape& shape, double value);
/// The bytes of a writable tensor that is contiguous. Throws Error for any other.
[[nodiscard]] std::span<std::byte> writableBytes(const Tensor& tensor);

}  // namespace tdscope
