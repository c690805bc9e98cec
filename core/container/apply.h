#pragma once
#include <string>

#include "core/container/arithmetic.h"
#include "core/dict/tensor_dict.h"

namespace tdscope {

// The same keys over other tensors. Entries that have no numbers stay as they are. These may block, and throw Error,
// naming the key.

/// A result must start with its dict's batch size. A jagged leaf is given as its components in a row.
[[nodiscard]] TensorDict apply(const TensorDict& dict, FunctionRef<Tensor(const Tensor&)> function);
/// `other` has a tensor at each key where `dict` has one.
[[nodiscard]] TensorDict apply(const TensorDict& dict, const TensorDict& other,
                               FunctionRef<Tensor(const Tensor&, const Tensor&)> function);

/// A writable copy of every leaf.
[[nodiscard]] TensorDict clone(const TensorDict& dict);
/// Copies only the leaves that are not in C order, and makes lazy stacks dense.
[[nodiscard]] TensorDict contiguous(const TensorDict& dict);

// Writable copies, with a mapping for each leaf as in Python.

/// The result is locked, as in Python, since other processes would not see a new key. Each leaf keeps a descriptor
/// open.
[[nodiscard]] TensorDict inSharedMemory(const TensorDict& dict);
[[nodiscard]] TensorDict inTemporaryFile(const TensorDict& dict, const std::string& folder = {});

[[nodiscard]] TensorDict compute(Arithmetic operation, const TensorDict& a, const TensorDict& b);
[[nodiscard]] TensorDict compute(Arithmetic operation, const TensorDict& a, double b);

template <typename Right>
concept DictOperand = std::is_same_v<Right, TensorDict> || std::is_arithmetic_v<Right>;

[[nodiscard]] TensorDict operator+(const TensorDict& a, const DictOperand auto& b) {
  return compute(Arithmetic::Add, a, b);
}
[[nodiscard]] TensorDict operator-(const TensorDict& a, const DictOperand auto& b) {
  return compute(Arithmetic::Subtract, a, b);
}
[[nodiscard]] TensorDict operator*(const TensorDict& a, const DictOperand auto& b) {
  return compute(Arithmetic::Multiply, a, b);
}
[[nodiscard]] TensorDict operator/(const TensorDict& a, const DictOperand auto& b) {
  return compute(Arithmetic::Divide, a, b);
}

}  // namespace tdscope
