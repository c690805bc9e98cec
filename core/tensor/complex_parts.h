#pragma once
#include "core/tensor/tensor.h"
#include "core/vocabulary/selection.h"

namespace tdscope {

/// One real number for each complex value. For the magnitude it is `tensor` itself, since analyses take that anyway,
/// and so it is for a tensor that is not complex.
[[nodiscard]] Tensor partOf(const Tensor& tensor, ComplexPart part);

}  // namespace tdscope
