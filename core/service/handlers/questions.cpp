#include "core/service/handlers/questions.h"

#include "core/check/check.h"
#include "core/compare/diff.h"
#include "core/compare/series.h"
#include "core/service/handlers/opening.h"

namespace tdscope {

Problems findProblems(const Dataset& dataset, const CheckRequest& /*request*/, const Job& job) {
  return checkDataset(dataset, job);
}

Differences compareDatasets(const Dataset& dataset, const DiffRequest& request, const Job& job) {
  const auto& other = request.other.held<Dataset>();
  Differences found{diffDatasets(dataset, other, request.tolerance, job)};
  if (const auto entries = dataset.dict().entries(); entries.size() == 1) {
    const Key own{entries.front().name};
    if (const Key paired = counterpartOf(own, dataset, other); paired != own) found.pairedName = paired.front();
  }
  return found;
}

Series followCheckpoints(const SeriesRequest& request, const Job& job) {
  std::vector<const Dataset*> checkpoints;
  for (const Handle& handle : request.checkpoints) checkpoints.push_back(&handle.held<Dataset>());
  return followSeries(checkpoints, job);
}

Opened openDifference(const Dataset& dataset, const SubtractRequest& request) {
  const auto difference =
      std::make_shared<const Dataset>(subtractDatasets(dataset, request.other.held<Dataset>(), request.selection));
  return handOver(difference, {difference->dict().entries().front().name});
}

}  // namespace tdscope
