#pragma once
#include <vector>

#include "core/dict/tensor_dict.h"

namespace tdscope {

/// One entry of each of several dicts of `batchSize`, along a new batch dimension. There is at least one. Tensors are
/// copied into one, and dicts become a lazy stack. Throws Error if they do not match.
[[nodiscard]] Node stackNodes(std::vector<Node> nodes, std::size_t dimension, const Shape& batchSize);

}  // namespace tdscope
