#pragma once
#include "core/dict/dataset.h"
#include "core/vocabulary/requests/actions.h"
#include "core/vocabulary/requests/exports.h"
#include "core/vocabulary/requests/summaries.h"

namespace tdscope {

// The handlers of the requests that plan or make something.

[[nodiscard]] std::vector<LeafSummary> listScope(const Dataset& dataset, const ScopeListRequest& request);
[[nodiscard]] Plan planAction(const Dataset& dataset, const PlanRequest& request, const Job& job);
[[nodiscard]] ActionReport runAction(const Dataset& dataset, const RunRequest& request, const Job& job);
[[nodiscard]] std::vector<DeviceInfo> findDevices(const DevicesRequest& request, const Job& job,
                                                  const std::function<void(std::vector<DeviceInfo>)>& draft);
[[nodiscard]] Reported writeReportPage(const Dataset& dataset, const ReportRequest& request, const Job& job);

}  // namespace tdscope
