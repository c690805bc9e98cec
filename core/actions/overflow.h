#pragma once
#include <string>
#include <vector>

#include "core/base/job.h"
#include "core/dict/walk.h"

namespace tdscope {

/// One sentence for each leaf with values that its new dtype cannot hold. Scans only the leaves where that is possible.
/// Blocks, and throws Error and Cancelled.
[[nodiscard]] std::vector<std::string> findOverflows(const std::vector<Leaf>& leaves, const std::vector<DType>& dtypes,
                                                     const Job& job);

}  // namespace tdscope
