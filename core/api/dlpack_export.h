#pragma once

#include "core/tensor/tensor.h"

struct DLManagedTensor;

namespace tdscope {

/// As v1::Tensor::toDLPack() says. Blocks, and throws Error.
[[nodiscard]] DLManagedTensor* exportDLPack(const Tensor& tensor, bool mayCopy);

}  // namespace tdscope
