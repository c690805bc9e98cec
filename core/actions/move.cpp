#include "core/actions/move.h"

#include <fmt/format.h>

#include "core/actions/copy_losses.h"
#include "core/actions/overflow.h"
#include "core/actions/source_watch.h"
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/device/registry.h"
#include "core/dict/walk.h"

namespace tdscope {
namespace {

Shipment shipmentOf(const Dataset& dataset, const MoveRequest& request) {
  Extract part = extract(dataset, request.scope);
  Shipment shipment{std::move(part.dict), {}, part.rows, dataset.protectedPath(), request.keep};
  for (const Leaf& leaf : leavesOf(shipment.dict)) {
    const DType own = leaf.values.dtype();
    shipment.dtypes.push_back(request.floatsOnly && !isFloating(own) ? own : request.dtype.value_or(own));
  }
  return shipment;
}

DevicePtr deviceFor(const Shipment& shipment, const MoveRequest& request) {
  if (request.container != Container::Folder)
    return diskDevice(request.device.substr(request.device.find(':') + 1), request.container);
  if (request.device != kSameDevice) return openDevice(request.device);
  // Where the leaves are, not where the dict's label says: a folder saved from a GPU is still labelled "cuda:0".
  std::string name;
  for (const Leaf& leaf : leavesOf(shipment.dict)) {
    const std::string here = leaf.values.storage().device;
    name = name.empty() || name == here ? here : "cpu";
  }
  return openDevice(name.empty() ? "cpu" : name);
}

Equivalents moveEquivalents(const Dataset& dataset, const MoveRequest& request, const std::string& device) {
  Equivalents lines = startEquivalents(dataset, request.scope, "to", request.device);
  if (request.dtype) {
    const std::string name(dtypeName(*request.dtype));
    extendEquivalents(lines,
                      request.floatsOnly ? pythonCastOfFloats(*request.dtype) : fmt::format(".to(torch.{})", name),
                      commandOption("dtype", name) + (request.floatsOnly ? " --floats-only" : ""));
  }
  if (request.keep) extendEquivalents(lines, "", " --keep");
  if (lines.python.empty() || request.device == kSameDevice) return lines;

  if (device == "ram") {
    lines.python += ".clone()";
  } else if (device == "pinned") {
    lines.python += ".pin_memory()";
    lines.differences.emplace_back("torch pins memory through CUDA, and fails without a GPU.");
  } else if (device == "shm") {
    lines.python += ".clone().share_memory_()";
    lines.differences.emplace_back(
        "share_memory_() fails on a mapped dict, hence the clone, and its memory has no name that another program "
        "could open.");
  } else if (device.starts_with("disk:")) {
    lines.python += fmt::format(".memmap({}, copy_existing=True)", pythonQuoted(device.substr(device.find(':') + 1)));
    lines.differences.emplace_back("Python fills the holes of sparse files, and writes over a folder that exists.");
  } else if (device.starts_with("opencl")) {
    withdrawPython(lines, "torch has no OpenCL device.");
  } else if (device == "meta" && holdsJaggedLeaf(extract(dataset, request.scope).dict)) {
    withdrawPython(lines, "torch cannot move a jagged leaf to the meta device.");
  } else {
    lines.python += fmt::format(".to({})", pythonQuoted(device));
  }
  return lines;
}

void addVerdicts(Plan& plan, const Device& device, const Shipment& shipment, const Job& job) {
  std::vector<Tensor> blanks;
  for (const auto& [key, values] : leavesOf(shipment.dict)) {
    job.checkpoint();
    const DType dtype = shipment.dtypes[blanks.size()];
    const Storage before = values.storage();
    if (before.kind == StorageKind::None && device.name() != "meta") {
      throw Error(ErrorKind::Unavailable,
                  "is on the meta device, so it has no values to move; Create like gives it storage", {},
                  formatKey(key));
    }
    if (isComplex(values.dtype()) && !isComplex(dtype) && dtype != DType::Bool) {
      plan.warnings.push_back(fmt::format("{} loses its imaginary part.", formatKey(key)));
    }
    Prediction prediction = device.predict(values, dtype);
    plan.leaves.push_back({key,
                           {before.device, values.dtype(), before.kind},
                           {device.name(), dtype, prediction.storage},
                           prediction.allocatedBytes,
                           std::move(prediction.reason)});
    blanks.push_back(Tensor::meta(dtype, values.shape()));
  }
  plan.preview = catalogOf(withLeaves(shipment.dict, blanks), kPreviewOptions);
}

Plan planOn(const Device& device, const Shipment& shipment, const Dataset& dataset, const MoveRequest& request,
            const Job& job) {
  if (request.keep && device.name() != "shm") throw Error(ErrorKind::Argument, "only shared memory can be kept");
  Plan plan;
  addVerdicts(plan, device, shipment, job);
  plan.place = device.place();
  plan.equivalents = moveEquivalents(dataset, request, device.name());
  try {
    plan.room = device.headroom();
    const std::vector<std::string> omissions = device.inspect(shipment);
    plan.leavesSomethingOut = !omissions.empty() || totalsOf(shipment.dict).damaged > 0;
    plan.warnings.insert(plan.warnings.end(), omissions.begin(), omissions.end());
  } catch (const Error& error) {
    plan.refusal = error.what();
  }
  if (device.keepsHoles()) {  // it writes files
    for (const auto& losses :
         {lossesFromSource(dataset, request.scope), lossesToFormat(shipment.dict, request.container)})
      plan.warnings.insert(plan.warnings.end(), losses.begin(), losses.end());
  }
  plan.settleBudget();
  if (device.keepsHoles()) plan.warnOfOvercommit(plan.preview.totalsOf(0).bytes);
  return plan;
}

std::string resultName(const Dataset& dataset, const MoveRequest& request, const std::string& device,
                       const Delivery& delivery) {
  if (device.starts_with("disk:")) return fileName(delivery.path);
  const Selection& selection = request.scope.selection;
  std::string name = selection.key.empty() ? dataset.name : dataset.name + "/" + join(selection.key, "/");
  if (!trim(selection.index).empty()) name += fmt::format("[{}]", trim(selection.index));
  if (request.dtype) name += fmt::format(" as {}", dtypeName(*request.dtype));
  return request.device == kSameDevice ? name : name + " on " + device;
}

}  // namespace

Plan planMove(const Dataset& dataset, const MoveRequest& request, const Job& job) {
  const Shipment shipment = shipmentOf(dataset, request);
  return planOn(*deviceFor(shipment, request), shipment, dataset, request, job);
}

std::vector<std::string> overflowWarnings(const Dataset& dataset, const MoveRequest& request, const Job& job) {
  if (request.device == "meta") return {};
  const Shipment shipment = shipmentOf(dataset, request);
  return findOverflows(leavesOf(shipment.dict), shipment.dtypes, job);
}

Outcome runMove(const Dataset& dataset, const MoveRequest& request, const Job& job, const Dataset* origin) {
  const Shipment shipment = shipmentOf(dataset, request);
  const DevicePtr device = deviceFor(shipment, request);
  Plan plan = planOn(*device, shipment, dataset, request, job);
  plan.throwIfRefused();
  std::optional<SourceWatch> watch;
  if (device->keepsHoles()) watch.emplace(origin != nullptr ? *origin : dataset, shipment.dict, job);
  const std::int64_t privateBytesBefore = privateMemoryBytes();
  const Delivery delivery = device->receive(shipment, job);

  auto result = std::make_shared<Dataset>();
  result->name = resultName(dataset, request, device->name(), delivery);
  result->path = delivery.path;
  result->memmapPath = delivery.memmapPath;
  result->format = delivery.format;
  result->originPath = dataset.protectedPath();
  result->isTemporary = !device->name().starts_with("disk:") && !request.keep;
  result->rows = shipment.rows;
  const std::optional<std::string> label = request.device == kSameDevice ? shipment.dict.device() : device->name();
  result->root = label && !label->starts_with("disk:") ? withDeviceLabel(delivery.dict, *label) : delivery.dict;
  Outcome outcome = Outcome::observe(std::move(plan), std::move(result), privateBytesBefore, {});
  if (const auto change = watch ? watch->warningOfChange() : std::nullopt) {
    outcome.plan.warnings.push_back(*change);
    outcome.sourceChanged = true;
  }
  return outcome;
}

}  // namespace tdscope
