#include "core/actions/save_copy.h"

#include <fmt/format.h>

#include "core/actions/scope_output.h"
#include "core/base/text.h"
#include "core/dict/key_shapes.h"
#include "core/dict/walk.h"
#include "core/formats/fitting.h"

namespace tdscope {
namespace {

/// A Python dict of the tensors of `source` that `saved` holds, where `loading` is the Python for `source`.
std::string pythonTensorsByName(const TensorDict& source, const std::string& loading, const TensorDict& saved) {
  std::vector<std::string> items;
  bool isPlain = true;
  forEachNode(source, {}, [&](const Key& key, const Node& node) {
    if (const auto* dict = node.as<TensorDict>()) {
      isPlain = isPlain && !dict->isStack() && dict->traits().className.empty();
    } else if (const std::string name = join(key, "."); saved.placeOf(name)) {
      items.push_back(fmt::format("{}: td{}.contiguous()", pythonQuoted(name), pythonPathTo(source, key)));
    } else {
      isPlain = false;
    }
  });
  // flatten_keys() would stack a lazy stack's members, and pass on what safetensors refuses.
  if (isPlain) return loading + ".flatten_keys('.').contiguous().to_dict()";
  return fmt::format("(lambda td: {{{}}})({})", join(items, ", "), loading);
}

Output outputOfCopy(const Dataset& dataset, const CopyRequest& request) {
  Output output = copyOf(dataset, request.scope, request.destination, request.capacity);
  if (request.plainClasses) {
    noteTensorclasses(output.content.dict, output.caveats.losses);
    output.content.dict = withoutClasses(output.content.dict);
  }
  return output;
}

Plan describedCopy(PlannedOutput planned, const Dataset& dataset, const CopyRequest& request, const Output& output) {
  Equivalents lines = startEquivalents(dataset, request.scope);
  if (output.writer == &kSafetensorsWriter && !lines.python.empty()) {
    lines.python = pythonTensorsByName(output.content.dict, lines.python, planned.fitted.dict);
  } else if (request.plainClasses && !lines.python.empty()) {
    lines.differences.emplace_back("It keeps tensorclasses as they are.");
  }
  finishWithWriting(lines, output, planned, request.destination);
  planned.plan.equivalents = std::move(lines);
  return std::move(planned.plan);
}

}  // namespace

Plan planCopy(const Dataset& dataset, const CopyRequest& request, const Job& job) {
  const Output output = outputOfCopy(dataset, request);
  return describedCopy(planOutput(dataset, output, {request.destination, request.allowsLoss}, false, job), dataset,
                       request, output);
}

Outcome runCopy(const Dataset& dataset, const CopyRequest& request, const Job& job) {
  const std::int64_t privateBytesBefore = privateMemoryBytes();
  const auto outputFrom = [&](const Dataset& source) { return outputOfCopy(source, request); };
  const Output output = outputFrom(dataset);
  PlannedOutput written = writeOutput(dataset, output, outputFrom, {request.destination, request.allowsLoss}, job);
  return Outcome::ofWritten(describedCopy(std::move(written), dataset, request, output), request.destination,
                            privateBytesBefore);
}

}  // namespace tdscope
