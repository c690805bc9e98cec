#pragma once
#include <span>

#include "core/dict/tensor_dict.h"

namespace tdscope {

enum class Stacking : std::uint8_t { Lazy, Dense };

/// One entry of each of several dicts of `batchSize`, along a new batch dimension. Tensors are copied into one; dicts
/// become a lazy stack, or are stacked key by key. Throws Error, naming the key, if they do not match.
[[nodiscard]] Node stackNodes(std::span<const Node* const> nodes, std::size_t dimension, const Shape& batchSize,
                              Stacking stacking);

/// Dicts of one batch size and the same keys, copied into one along a new batch dimension. Throws Error.
[[nodiscard]] TensorDict stack(std::span<const TensorDict> dicts, std::size_t dimension);
/// The same with no copy: the dicts, which may differ in keys and shapes, are the members.
[[nodiscard]] TensorDict lazyStack(std::span<const TensorDict> dicts, std::size_t dimension);
/// A lazy stack as stack() would have made it; any other dict as it is.
[[nodiscard]] TensorDict densified(const TensorDict& dict);

}  // namespace tdscope
