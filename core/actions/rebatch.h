#pragma once
#include <string>
#include <vector>

#include "core/dict/tensor_dict.h"

namespace tdscope {

/// The structure of `dict` under another batch size, with leaves that have no values. Wherever the old structure does
/// not settle the new one (jagged shapes, stack members, per-row data), the choice made is added to `warnings`.
/// Throws Error.
[[nodiscard]] TensorDict rebatched(const TensorDict& dict, const Shape& batchSize, std::vector<std::string>& warnings);

}  // namespace tdscope
