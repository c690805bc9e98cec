#pragma once
#include <span>
#include <vector>

#include "core/dict/tensor_dict.h"

namespace tdscope {

// A dict's batch dimensions, and so those of everything in it. All throw Error, naming the key.

/// One size may be -1. The leaves are views where they can be, else copies.
[[nodiscard]] TensorDict reshape(const TensorDict& dict, const Shape& batchSize);
/// The same, but a leaf that would need a copy is an error.
[[nodiscard]] TensorDict view(const TensorDict& dict, const Shape& batchSize);

/// Views. Along its own dimension, a lazy stack gives its members.
[[nodiscard]] std::vector<TensorDict> unbind(const TensorDict& dict, std::size_t dimension);
[[nodiscard]] std::vector<TensorDict> split(const TensorDict& dict, std::span<const std::int64_t> sizes,
                                            std::size_t dimension);

}  // namespace tdscope
