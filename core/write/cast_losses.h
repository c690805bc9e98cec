#pragma once
#include <vector>

#include "core/base/job.h"
#include "core/dict/walk.h"
#include "core/vocabulary/loss.h"

namespace tdscope {

/// One for each leaf with values that its new dtype does not hold: one that overflows, an integer that changes, a
/// fraction that is cut off or an imaginary part. A float that is rounded to another is no loss. It scans only the
/// leaves where a loss is possible. Blocks, and throws Error and Cancelled.
[[nodiscard]] Losses lossesOfCasts(const std::vector<Leaf>& leaves, const std::vector<DType>& dtypes, const Job& job);

}  // namespace tdscope
