#pragma once
#include "core/base/error.h"
#include "core/service/snapshot.h"
#include "core/vocabulary/requests/series.h"

namespace tdscope {

/// Asks the service that holds them. Throws Error unless one holds all, and Cancelled.
[[nodiscard]] inline Series askForSeries(const std::vector<Snapshot>& checkpoints, const Job& job) {
  if (checkpoints.empty()) throw Error(ErrorKind::Argument, "there is no checkpoint to follow");
  SeriesRequest request;
  for (const Snapshot& checkpoint : checkpoints) request.checkpoints.push_back(checkpoint.handleBeside(checkpoints[0]));
  return checkpoints[0].service()->ask(request, job);
}

/// Why one of Series::unrelated is left out.
[[nodiscard]] inline std::string describeUnrelated(const Snapshot& checkpoint) {
  return checkpoint.address() + ": shares no key with the other checkpoints";
}

}  // namespace tdscope
