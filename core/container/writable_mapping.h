#pragma once
#include <string>

#include "core/tensor/tensor.h"

namespace tdscope {

// Writable tensors in C order, mapped from a file or from shared memory. All throw Error.
//
// New ones take their disk space or shared memory at once, so that a later write cannot fail for lack of it. They start
// as zeros. If another program cuts a file short, touching the lost part is a bus error.

/// Mapped from a new file. One that exists is an error.
[[nodiscard]] Tensor mapNewFile(const std::string& path, DType dtype, const Shape& shape);
/// Mapped from a file that has no name, and goes with the last view of it. By default it is in TMPDIR.
[[nodiscard]] Tensor mapTemporaryFile(DType dtype, const Shape& shape, const std::string& folder = {});
/// In memory that child processes share after a fork, and that others can open by its storage's file name.
[[nodiscard]] Tensor sharedTensor(DType dtype, const Shape& shape);

/// Mapped from an existing file, which every write changes. Opening a dataset never does this.
[[nodiscard]] Tensor mapFileForWriting(const std::string& path, DType dtype, const Shape& shape);

}  // namespace tdscope
