#pragma once
#include "core/dict/dataset.h"
#include "core/vocabulary/requests/check.h"
#include "core/vocabulary/requests/diff.h"
#include "core/vocabulary/requests/series.h"

namespace tdscope {

// The handlers of requests/check.h and requests/diff.h.

[[nodiscard]] Problems findProblems(const Dataset& dataset, const CheckRequest& request, const Job& job);
[[nodiscard]] Differences compareDatasets(const Dataset& dataset, const DiffRequest& request, const Job& job);
[[nodiscard]] Series followCheckpoints(const SeriesRequest& request, const Job& job);
[[nodiscard]] Opened openDifference(const Dataset& dataset, const SubtractRequest& request);

}  // namespace tdscope
