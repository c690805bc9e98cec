#pragma once
#include <cstddef>
#include <optional>
#include <span>

#include "core/base/file.h"
#include "core/base/job.h"
#include "core/tensor/tensor.h"

namespace tdscope {

// Whole-tensor copies in C order. They block, and throw Error and Cancelled.

/// Fills `out`, which has the tensor's byte size, on all cores.
void copyToMemory(const Tensor& tensor, std::span<std::byte> out, const Job& job);

/// Writes into a new, zero part of `file`, which must be long enough already. Holes stay holes.
void copyToFile(const Tensor& tensor, const File& file, std::int64_t byteOffset, const Job& job);

/// The bytes that copyToFile() would write.
[[nodiscard]] std::int64_t storedByteSize(const Tensor& tensor);
/// How much of the tensor's byte size is on disk, and not holes. Empty unless it lies plainly in one file. It blocks
/// only for a part of a sparse file.
[[nodiscard]] std::optional<std::int64_t> allocatedByteSize(const Tensor& tensor);

}  // namespace tdscope
