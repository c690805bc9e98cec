#pragma once

#include <span>

#include "core/tensor/tensor.h"

namespace tdscope {

// These read whatever source they are given, so they may block. They throw Error.

/// Writes `from` into `to`, broadcast and cast as torch does. The two may overlap. Only tensors from create.h, and
/// views of them, can be written: an opened dataset cannot.
void assign(const Tensor& to, const Tensor& from);
void fill(const Tensor& to, double value);
/// Throws as assign() would, and writes nothing.
void checkAssignable(const Tensor& to, const Tensor& from);

/// A writable copy in memory, in C order.
[[nodiscard]] Tensor clone(const Tensor& tensor);
/// The tensor itself if its bytes lie in C order in memory or in a mapping, else a clone.
[[nodiscard]] Tensor contiguous(const Tensor& tensor);
/// The tensor itself if it has that dtype and lies in C order at a fixed address, else such a copy.
[[nodiscard]] Tensor residentAs(const Tensor& tensor, DType dtype);
using TensorRoom = SmallVector<Tensor, 1>;  // not std::optional, which GCC takes time to clear
/// The same with no copy of the tensor: any new one goes into `room`, and lasts until that is used again.
[[nodiscard]] const Tensor& residentAs(const Tensor& tensor, DType dtype, TensorRoom& room);
/// The first element of what residentAs() gave.
[[nodiscard]] const std::byte* firstByte(const Tensor& resident);

/// A copy of tensors of one shape and dtype, along a new dimension. There is at least one.
[[nodiscard]] Tensor stack(std::span<const Tensor* const> tensors, std::size_t dimension);
[[nodiscard]] Tensor stack(std::span<const Tensor> tensors, std::size_t dimension);

}  // namespace tdscope
