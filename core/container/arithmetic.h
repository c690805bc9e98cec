#pragma once
#include "core/tensor/tensor.h"

namespace tdscope {

enum class Operation : std::uint8_t { Add, Subtract, Multiply, Divide };

// Element by element, into a new tensor in memory. Shapes broadcast, integers wrap, and dividing integers gives
// float32. They may block, and throw Error.

[[nodiscard]] Tensor compute(Operation operation, const Tensor& a, const Tensor& b);
/// The result keeps the tensor's dtype, unless that is integral and the number is not whole.
[[nodiscard]] Tensor compute(Operation operation, const Tensor& a, double b);
/// NaN stays NaN. The result is float64 if the input is, else float32.
[[nodiscard]] Tensor relu(const Tensor& input);

[[nodiscard]] inline Tensor operator+(const Tensor& a, const Tensor& b) { return compute(Operation::Add, a, b); }
[[nodiscard]] inline Tensor operator-(const Tensor& a, const Tensor& b) { return compute(Operation::Subtract, a, b); }
[[nodiscard]] inline Tensor operator*(const Tensor& a, const Tensor& b) { return compute(Operation::Multiply, a, b); }
[[nodiscard]] inline Tensor operator/(const Tensor& a, const Tensor& b) { return compute(Operation::Divide, a, b); }
[[nodiscard]] inline Tensor operator+(const Tensor& a, double b) { return compute(Operation::Add, a, b); }
[[nodiscard]] inline Tensor operator-(const Tensor& a, double b) { return compute(Operation::Subtract, a, b); }
[[nodiscard]] inline Tensor operator*(const Tensor& a, double b) { return compute(Operation::Multiply, a, b); }
[[nodiscard]] inline Tensor operator/(const Tensor& a, double b) { return compute(Operation::Divide, a, b); }

}  // namespace tdscope
