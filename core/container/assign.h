#pragma once
#include "core/dict/tensor_dict.h"

namespace tdscope {

// Writing into tensors that exist. They must be writable, which those of an opened dataset are not; a locked dict
// allows it. What is read may overlap what is written. These may block, and throw Error, naming the key.

/// Writes `from` into `to`, broadcast and cast as torch does.
void assign(const Tensor& to, const Tensor& from);
/// Writes into the tensor at `key`, or into each member's if the key leads through a lazy stack.
void setInPlace(const TensorDict& dict, const Key& key, const Tensor& values);

/// Writes each tensor of `values` into the one of that key in `dict[index]`, broadcast and cast. The batch size of
/// `values` is that of `dict[index]`, or empty. Nothing is written unless all of it can be.
void assign(const TensorDict& dict, const Index& index, const TensorDict& values);
/// The same for the whole batch.
inline void updateInPlace(const TensorDict& dict, const TensorDict& values) { assign(dict, {}, values); }

}  // namespace tdscope
