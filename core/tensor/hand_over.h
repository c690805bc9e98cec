#pragma once
#include "core/base/job.h"
#include "core/tensor/tensor.h"
#include "core/vocabulary/handover.h"

namespace tdscope {

/// As v1::Tensor::toDLPack() says. Blocks, and throws Error and Cancelled.
[[nodiscard]] Handover handOverValues(const Tensor& tensor, Copying copying, const Job& job = {});

/// Memory in C order, for the caller to fill. Throws Error if there is no room.
[[nodiscard]] Handover blankHandover(DType dtype, const Shape& shape);

}  // namespace tdscope
