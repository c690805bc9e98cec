#include "core/service/handlers/actions.h"

#include "core/actions/like.h"
#include "core/actions/move.h"
#include "core/actions/save_copy.h"
#include "core/device/registry.h"
#include "core/dict/walk.h"
#include "core/report/html_report.h"
#include "core/service/handlers/opening.h"
#include "core/views/statistics/leaves_query.h"

namespace tdscope {
namespace {

Outcome outcomeOf(const Dataset& dataset, const AnyAction& action, const Job& job) {
  if (const auto* like = std::get_if<LikeRequest>(&action)) return runLike(dataset, *like, job);
  if (const auto* move = std::get_if<MoveRequest>(&action)) return runMove(dataset, *move, job);
  return runCopy(dataset, std::get<CopyRequest>(action), job);
}

}  // namespace

std::vector<LeafSummary> listScope(const Dataset& dataset, const ScopeListRequest& request) {
  return summariesOf(extract(dataset, {request.selection}).dict);
}

Plan planAction(const Dataset& dataset, const PlanRequest& request, const Job& job) {
  if (const auto* like = std::get_if<LikeRequest>(&request.action)) return planLike(dataset, *like);
  if (const auto* move = std::get_if<MoveRequest>(&request.action))
    return planMove(dataset, *move, job, request.checksCasts);
  return planCopy(dataset, std::get<CopyRequest>(request.action), job);
}

ActionReport runAction(const Dataset& dataset, const RunRequest& request, const Job& job) {
  Outcome outcome = outcomeOf(dataset, request.action, job);
  return {std::move(outcome.plan), handOver(outcome.result), outcome.privateByteChange};
}

std::vector<DeviceInfo> findDevices(const DevicesRequest& /*request*/, const Job& /*job*/,
                                    const std::function<void(std::vector<DeviceInfo>)>& draft) {
  if (draft) draft(listHostDevices());
  return listDevices();
}

Reported writeReportPage(const Dataset& dataset, const ReportRequest& request, const Job& job) {
  return {writeHtmlReport(dataset, request.file, request.replace, job), totalsOf(dataset.root).damaged > 0};
}

}  // namespace tdscope
