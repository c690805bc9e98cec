#include "core/actions/export.h"

#include "core/actions/scope_output.h"
#include "core/base/file.h"

namespace tdscope {

Exported exportValues(const Dataset& dataset, const ExportRequest& request, const Job& job) {
  const Writer* writer = findWriter(request.file);
  if (writer == nullptr || writer == &kMemmapWriter) {
    throw Error(ErrorKind::Argument, "the name should end in .npy, .csv or .bin, or as that of a dataset does",
                request.file);
  }
  const auto outputFrom = [&](const Dataset& source) {
    (void)resolveValues(source, request.selection);
    return outputOf(source, {request.selection}, *writer);
  };
  const PlannedOutput written =
      writeOutput(dataset, outputFrom(dataset), outputFrom, {request.file, request.allowsLoss, request.replace}, job);
  const std::vector<Leaf> leaves = leavesOf(written.fitted.dict);
  Exported result{.caveats = written.plan.caveats};
  if (leaves.empty()) return result;  // the format could not hold it, and that was allowed
  result.dtype = leaves[0].values.dtype();
  result.shape = leaves[0].values.shape();
  result.byteSize = writer->format.kind == OutputKind::File ? fileStatus(request.file).value_or(FileStatus()).byteSize
                                                            : leaves[0].values.byteSize();
  return result;
}

}  // namespace tdscope
