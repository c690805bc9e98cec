#pragma once
#include "core/dict/tensor_dict.h"

namespace tdscope {

/// NumPy indexing of any node, as views. A dict is indexed along its batch dimensions, and so is everything in it; an
/// entry that does not fit the batch size becomes damaged in the result. Throws Error for an index that does not fit.
[[nodiscard]] Node indexNode(const Node& node, const Index& index);

}  // namespace tdscope
