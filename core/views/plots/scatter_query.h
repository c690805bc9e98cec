#pragma once
#include <functional>
#include <optional>

#include "core/analysis/density.h"
#include "core/dict/dataset.h"
#include "core/vocabulary/requests/scatter.h"

namespace tdscope {

// These block, and throw Error and Cancelled.

/// Where it takes a long scan, `draft` is first given a quick answer.
[[nodiscard]] ScatterAnswer queryScatter(const Dataset& dataset, const ScatterRequest& request, const Job& job,
                                         const std::function<void(ScatterAnswer)>& draft = {});
[[nodiscard]] Density::Point queryPair(const Dataset& dataset, const PairRequest& request);

}  // namespace tdscope
