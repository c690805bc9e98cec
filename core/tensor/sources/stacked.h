#pragma once
#include <vector>

#include "core/tensor/tensor.h"

namespace tdscope {

/// Tensors of one shape and dtype along a new dimension, read from where they are. There is at least one.
[[nodiscard]] Tensor stackedLazily(std::vector<Tensor> members, std::size_t dimension);

}  // namespace tdscope
