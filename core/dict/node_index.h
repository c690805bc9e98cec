#pragma once
#include "core/dict/tensor_dict.h"

namespace tdscope {

/// NumPy indexing of any node, as views. A dict is indexed along its batch dimensions, and so is everything in it; an
/// entry that does not fit the batch size becomes damaged in the result. Throws Error for an index that does not fit.
[[nodiscard]] Node indexNode(const Node& node, const Index& index);

/// `index` with any `...` spelled out into `room`, so that it cannot reach past the batch dimensions. Throws Error.
[[nodiscard]] const Index& batchIndex(const Index& index, std::size_t batchRank, Index& room);

}  // namespace tdscope
