#pragma once
#include "core/dict/dataset.h"
#include "core/vocabulary/requests/summaries.h"

namespace tdscope {

/// Every entry under `top` but the dicts. It reads no value.
[[nodiscard]] std::vector<LeafSummary> summariesOf(const Node& top);
/// Throws Error for a wrong key or index.
[[nodiscard]] LeafList listLeaves(const Dataset& dataset, const LeafListRequest& request);
/// Blocks, and also throws Cancelled. `draft` is called from any thread, but from one at a time.
[[nodiscard]] std::vector<ScannedLeaf> scanEachLeaf(const Dataset& dataset, const LeafScanRequest& request,
                                                    const Job& job,
                                                    const std::function<void(std::vector<ScannedLeaf>)>& draft = {});

}  // namespace tdscope
