#pragma once
#include <optional>

#include "core/base/job.h"
#include "core/tensor/tensor.h"
#include "core/vocabulary/handover.h"

namespace tdscope {

/// The number of the GPU that can read the tensor where it is, if any.
[[nodiscard]] std::optional<int> gpuOf(const Tensor& tensor);

/// For a tensor that has such a GPU: its values there, which any stream may use at once. A view that DLPack cannot
/// describe is copied. Blocks, and throws Error and Cancelled.
[[nodiscard]] Handover handOverOnGpu(const Tensor& tensor, Copying copying, const Job& job);

}  // namespace tdscope
