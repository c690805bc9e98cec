#include "core/actions/save_copy.h"

#include "core/actions/move.h"
#include "core/base/error.h"
#include "core/base/file.h"

namespace tdscope {
namespace {

MoveRequest asMoveToDisk(const CopyRequest& request) {
  const std::string extension = fileExtension(request.destination);
  if (extension == ".tdz" || extension == ".safetensors") {
    throw Error(ErrorKind::Argument, "writing " + extension + " is not supported; name a folder", request.destination);
  }
  return {request.scope, "disk:" + request.destination};
}

void nameCommand(Plan& plan, const Dataset& dataset, const CopyRequest& request) {
  plan.equivalents.command = startEquivalents(dataset, request.scope, "convert", request.destination).command;
}

}  // namespace

Plan planCopy(const Dataset& dataset, const CopyRequest& request, const Job& job) {
  Plan plan = planMove(dataset, asMoveToDisk(request), job);
  nameCommand(plan, dataset, request);
  return plan;
}

Outcome runCopy(const Dataset& dataset, const CopyRequest& request, const Job& job) {
  Outcome outcome = runMove(dataset, asMoveToDisk(request), job);
  nameCommand(outcome.plan, dataset, request);
  return outcome;
}

}  // namespace tdscope
