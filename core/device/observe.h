#pragma once
#include <string>
#include <vector>

#include "core/base/job.h"
#include "core/tensor/tensor.h"

namespace tdscope {

/// Checks each tensor against the kernel's list of this process's mappings, whatever its source claims. It counts as
/// mapped only if its address lies in a shared mapping of the very file, and offset, that it names. No value is read.
/// Blocks, and throws Error and Cancelled.
[[nodiscard]] std::vector<Observation> observeStorage(const std::vector<Tensor>& tensors, const Job& job = {});

}  // namespace tdscope
