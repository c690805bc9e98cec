#pragma once
#include "core/dict/dataset.h"
#include "core/vocabulary/requests/opening.h"

namespace tdscope {

// The handlers of requests/opening.h.

/// Hands a dataset to the client, whose handle keeps it alive.
[[nodiscard]] Opened handOver(DatasetPtr dataset, Key key = {});

[[nodiscard]] OpenAnswer openDatasets(const OpenRequest& request, const Job& job);
[[nodiscard]] Opened reopenDataset(const Dataset& dataset, const ReopenRequest& request, const Job& job);
[[nodiscard]] Opened chooseRows(const Dataset& dataset, const ChooseRowsRequest& request, const Job& job);
[[nodiscard]] Opened openView(const Dataset& dataset, const ViewRequest& request);
[[nodiscard]] Opened openSample(const SampleRequest& request, const Job& job);
[[nodiscard]] PollAnswer pollDataset(const Dataset& dataset, const PollRequest& request, const Job& job);

}  // namespace tdscope
