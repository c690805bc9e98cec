#pragma once
#include <span>
#include <string>

#include "core/tensor/tensor.h"

namespace tdscope {

// New tensors in C order, which can be written. All throw Error for a shape past the limits, or a lack of room.

/// Its values are whatever the memory held.
[[nodiscard]] Tensor emptyTensor(DType dtype, const Shape& shape);
/// Every element is `value`, cast as torch casts.
[[nodiscard]] Tensor fullTensor(DType dtype, const Shape& shape, double value);
/// The bytes of a writable tensor that is contiguous. Throws Error for any other.
[[nodiscard]] std::span<std::byte> writableBytes(const Tensor& tensor);

// These take their disk space or shared memory at once, so that a later write cannot fail for lack of it. They start as
// zeros. If another program cuts a file short, touching the lost part is a bus error.

/// Mapped from a new file. One that exists is an error.
[[nodiscard]] Tensor mapNewFile(const std::string& path, DType dtype, const Shape& shape);
/// Mapped from a file that has no name, and goes with the last view of it. By default it is in TMPDIR.
[[nodiscard]] Tensor mapTemporaryFile(DType dtype, const Shape& shape, const std::string& folder = {});
/// In memory that child processes share after a fork, and that others can open by its storage's file name.
[[nodiscard]] Tensor sharedTensor(DType dtype, const Shape& shape);

/// Mapped from an existing file, which every write changes. Opening a dataset never does this.
[[nodiscard]] Tensor mapFileForWriting(const std::string& path, DType dtype, const Shape& shape);

}  // namespace tdscope
