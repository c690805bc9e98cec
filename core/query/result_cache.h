#pragma once
#include <string>
#include <string_view>

#include "core/base/budget_cache.h"
#include "core/tensor/tensor.h"

namespace tdscope {

/// What scans have found. All queries share it.
[[nodiscard]] BudgetCache& resultCache();

/// Names one kind of result for one view. A reloaded dataset has new sources, and so new keys.
[[nodiscard]] std::string resultKey(std::string_view kind, const Tensor& view);

}  // namespace tdscope
