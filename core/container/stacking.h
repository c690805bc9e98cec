#pragma once
#include <span>

#include "core/dict/tensor_dict.h"

namespace tdscope {

/// Dicts of one batch size and the same keys, copied into one along a new batch dimension. Throws Error.
[[nodiscard]] TensorDict stack(std::span<const TensorDict> dicts, std::size_t dimension);
/// The same with no copy: the dicts, which may differ in keys and shapes, are the members.
[[nodiscard]] TensorDict lazyStack(std::span<const TensorDict> dicts, std::size_t dimension);
/// A lazy stack as stack() would have made it; any other dict as it is.
[[nodiscard]] TensorDict densified(const TensorDict& dict);

}  // namespace tdscope
