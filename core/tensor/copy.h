#pragma once

#include <span>

#include "core/tensor/tensor.h"

namespace tdscope {

// These read whatever source they are given, so they may block. They throw Error.

/// Sets every element, cast as torch casts. The tensor must be writable, which those of an opened dataset are not.
void fill(const Tensor& to, double value);

/// A writable copy in memory, in C order.
[[nodiscard]] Tensor clone(const Tensor& tensor);
/// The tensor itself if it has that dtype and lies in C order at a fixed address, else such a copy.
[[nodiscard]] Tensor residentAs(const Tensor& tensor, DType dtype);
/// The first element of what residentAs() gave.
[[nodiscard]] const std::byte* firstByte(const Tensor& resident);

/// A copy of tensors of one shape and dtype, along a new dimension. There is at least one.
[[nodiscard]] Tensor stack(std::span<const Tensor> tensors, std::size_t dimension);

}  // namespace tdscope
