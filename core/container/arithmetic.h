#pragma once
#include "core/tensor/tensor.h"

namespace tdscope {

enum class Arithmetic : std::uint8_t { Add, Subtract, Multiply, Divide };

// Element by element, into a new tensor in memory. Shapes broadcast, integers wrap, and dividing integers gives
// float32. They may block, and throw Error.

[[nodiscard]] Tensor compute(Arithmetic operation, const Tensor& a, const Tensor& b);
/// The result keeps the tensor's dtype, unless that is integral and the number is not whole.
[[nodiscard]] Tensor compute(Arithmetic operation, const Tensor& a, double b);
/// NaN stays NaN. The result is float64 if the input is, else float32.
[[nodiscard]] Tensor relu(const Tensor& input);

[[nodiscard]] inline Tensor operator+(const Tensor& a, const Tensor& b) { return compute(Arithmetic::Add, a, b); }
[[nodiscard]] inline Tensor operator-(const Tensor& a, const Tensor& b) { return compute(Arithmetic::Subtract, a, b); }
[[nodiscard]] inline Tensor operator*(const Tensor& a, const Tensor& b) { return compute(Arithmetic::Multiply, a, b); }
[[nodiscard]] inline Tensor operator/(const Tensor& a, const Tensor& b) { return compute(Arithmetic::Divide, a, b); }
[[nodiscard]] inline Tensor operator+(const Tensor& a, double b) { return compute(Arithmetic::Add, a, b); }
[[nodiscard]] inline Tensor operator-(const Tensor& a, double b) { return compute(Arithmetic::Subtract, a, b); }
[[nodiscard]] inline Tensor operator*(const Tensor& a, double b) { return compute(Arithmetic::Multiply, a, b); }
[[nodiscard]] inline Tensor operator/(const Tensor& a, double b) { return compute(Arithmetic::Divide, a, b); }

}  // namespace tdscope
