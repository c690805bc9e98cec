#pragma once
#include "core/tensor/tensor.h"

namespace tdscope {

/// As in torch.nn.functional: `input` [..., in] times the transpose of `weight` [out, in], plus `bias` [out] unless
/// that is null. The result is float64 if the input is, else float32. May block, and throws Error.
[[nodiscard]] Tensor linear(const Tensor& input, const Tensor& weight, const Tensor* bias = nullptr);

}  // namespace tdscope
