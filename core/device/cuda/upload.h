#pragma once
#include <string>
#include <vector>

#include "core/base/job.h"
#include "core/device/cuda/gpu.h"
#include "core/tensor/tensor.h"

namespace tdscope {

/// A copy of each in the GPU's memory, in C order, whose Storage names `device`. Small ones share an allocation and a
/// copy. They have arrived when it returns. Throws Error and Cancelled, and then leaves nothing allocated.
[[nodiscard]] std::vector<Tensor> upload(Gpu& gpu, const std::vector<Tensor>& tensors, const std::string& device,
                                         const Job& job);

}  // namespace tdscope
