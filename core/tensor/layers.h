#pragma once
#include "core/tensor/tensor.h"

namespace tdscope {

// As in torch.nn.functional. The result is float64 if the input is, else float32. They may block, and throw Error.

/// `input` [..., in] times the transpose of `weight` [out, in], plus `bias` [out] unless that is null.
[[nodiscard]] Tensor linear(const Tensor& input, const Tensor& weight, const Tensor* bias = nullptr);
/// NaN stays NaN.
[[nodiscard]] Tensor relu(const Tensor& input);

}  // namespace tdscope
