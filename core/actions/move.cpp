#include "core/actions/move.h"

#include <fmt/format.h>

#include <filesystem>

#include "core/actions/scope_output.h"
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/device/borrowed_source.h"
#include "core/device/registry.h"
#include "core/dict/walk.h"
#include "core/tensor/sources/derived.h"
#include "core/write/cast_losses.h"
#include "core/write/source_watch.h"

namespace tdscope {
namespace {

std::vector<DType> dtypesAfter(const std::vector<Leaf>& leaves, const MoveRequest& request) {
  std::vector<DType> dtypes;
  for (const Leaf& leaf : leaves) {
    const DType own = leaf.values.dtype();
    dtypes.push_back(request.dtype && castApplies(own, *request.dtype, request.floatsOnly) ? *request.dtype : own);
  }
  return dtypes;
}

/// What is to be moved, and the check of its casts.
struct Move {
  Shipment shipment;
  std::vector<DType> dtypes;
  CastCheck casts;

  Move(Extract part, const MoveRequest& request)
      : shipment{part.dict, leavesOf(part.dict), {}, part.rows, request.keep},
        dtypes(dtypesAfter(shipment.leaves, request)),
        casts(shipment.leaves, dtypes) {
    shipment.values.reserve(dtypes.size());
    for (std::size_t i = 0; i < dtypes.size(); ++i)
      shipment.values.push_back(casts.cast(i, unborrowed(shipment.leaves[i].values)));
  }
};

void warnOfIdleCast(const std::vector<DType>& dtypes, const MoveRequest& request, Caveats& caveats) {
  if (request.dtype && !dtypes.empty() && std::ranges::count(dtypes, *request.dtype) == 0)
    caveats.warnings.emplace_back(
        "Nothing is cast, since the dtype is only for floating-point leaves and there are none.");
}

DevicePtr deviceFor(const Shipment& shipment, const MoveRequest& request) {
  if (request.device != kSameDevice) return openDevice(request.device);
  // Where the leaves are, not where the dict's label says: a folder saved from a GPU is still labelled "cuda:0".
  std::string name;
  for (const Leaf& leaf : shipment.leaves) {
    const std::string here = leaf.values.storage().device;
    name = name.empty() || name == here ? here : "cpu";
  }
  return openDevice(name.empty() ? "cpu" : name);
}

Equivalents castEquivalents(const Dataset& dataset, const MoveRequest& request) {
  Equivalents lines = startEquivalents(dataset, request.scope);
  if (!request.dtype) return lines;
  const std::string name(dtypeName(*request.dtype));
  const bool castsAll = castApplies(DType::Int64, *request.dtype, request.floatsOnly);
  extendEquivalents(lines, castsAll ? fmt::format(".to(torch.{})", name) : pythonCastOfFloats(*request.dtype));
  return lines;
}

Equivalents moveEquivalents(const Dataset& dataset, const MoveRequest& request, const std::string& device) {
  Equivalents lines = castEquivalents(dataset, request);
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
  } else if (device.starts_with("opencl")) {
    withdrawPython(lines, "torch has no OpenCL device.");
  } else if (device.starts_with("cuda-mapped")) {
    withdrawPython(lines, fmt::format("torch cannot do this; tdscope's Dataset.to({}) does.", pythonQuoted(device)));
  } else if (device == "meta" && holdsJaggedLeaf(extract(dataset, request.scope).dict)) {
    withdrawPython(lines, "torch cannot move a jagged leaf to the meta device.");
  } else {
    lines.python += fmt::format(".to({})", pythonQuoted(device));
  }
  return lines;
}

void addVerdicts(Plan& plan, const Device& device, const Shipment& shipment, const Job& job) {
  for (const auto& [key, values] : shipment.leaves) {
    if (values.storage().kind == StorageKind::None && device.name() != "meta") throw lackOfValues(key);
  }
  std::vector<Prediction> predictions = device.predict(shipment);
  std::vector<Tensor> blanks;
  blanks.reserve(predictions.size());
  plan.leaves.reserve(predictions.size());
  for (const auto& [key, values] : shipment.leaves) {
    job.checkpoint();
    const DType dtype = shipment.values[blanks.size()].dtype();
    const Storage before = values.storage();
    Prediction& prediction = predictions[blanks.size()];
    plan.leaves.push_back({key,
                           {before.device, values.dtype(), before.kind},
                           {device.name(), dtype, prediction.storage},
                           prediction.allocatedBytes,
                           std::move(prediction.reason),
                           prediction.isElsewhere});
    blanks.push_back(Tensor::meta(dtype, values.shape()));
  }
  plan.preview = catalogOf(withLeaves(shipment.dict, blanks), kPreviewOptions);
}

Plan planOn(const Device& device, const Move& move, const Dataset& dataset, const MoveRequest& request,
            const Job& job) {
  const Shipment& shipment = move.shipment;
  Plan plan{.place = device.place(),
            .allowsLoss = request.allowsLoss,
            .equivalents = moveEquivalents(dataset, request, device.name())};
  addVerdicts(plan, device, shipment, job);
  warnOfIdleCast(move.dtypes, request, plan.caveats);
  try {
    plan.room = device.headroom();
    plan.caveats.add(device.inspect(shipment));
  } catch (const Error& error) {
    plan.refusal = error.what();
  }
  plan.settleBudget();
  if (device.keepsHoles()) plan.warnOfOvercommit(plan.preview.totalsOf(0).bytes);
  return plan;
}

std::string resultName(const Dataset& dataset, const MoveRequest& request, const std::string& device) {
  const Selection& selection = request.scope.selection;
  std::string name = selection.key.empty() ? dataset.name : dataset.name + "/" + join(selection.key, "/");
  if (!trim(selection.index).empty()) name += fmt::format("[{}]", trim(selection.index));
  if (request.dtype) name += fmt::format(" as {}", dtypeName(*request.dtype));
  return request.device == kSameDevice ? name : name + " on " + device;
}

/// Empty unless the move is to disk, and so a copy like any other.
std::optional<OutputPlace> placeOnDisk(const MoveRequest& request) {
  constexpr std::string_view kDisk = "disk:";
  if (request.keep && request.device != "shm") throw Error(ErrorKind::Argument, "only shared memory can be kept");
  if (!request.device.starts_with(kDisk) || request.device == kDisk) return std::nullopt;
  return OutputPlace{withHomeExpanded(request.device.substr(kDisk.size())), request.allowsLoss};
}

Output outputOfMove(const Dataset& dataset, const MoveRequest& request, const std::string& path) {
  Output output = copyOf(dataset, request.scope, path);
  const std::vector<Leaf> leaves = leavesOf(output.content.dict);
  const std::vector<DType> dtypes = dtypesAfter(leaves, request);
  std::vector<Tensor> cast;
  for (const Leaf& leaf : leaves) cast.push_back(castLazily(unborrowed(leaf.values), dtypes[cast.size()]));
  output.content.dict = withLeaves(output.content.dict, cast);
  if (!request.dtype) return output;
  output.casts = dtypes;
  warnOfIdleCast(dtypes, request, output.caveats);
  // Its batches have the old dtypes.
  std::erase_if(output.content.companions, [](const Companion& each) { return each.path == "prefetch.pkl"; });
  return output;
}

Plan describedMove(PlannedOutput planned, const Dataset& dataset, const MoveRequest& request, const Output& output,
                   const std::string& path) {
  Equivalents lines = castEquivalents(dataset, request);
  if (output.writer == &kSafetensorsWriter) withdrawPython(lines, "Save a copy shows the Python for safetensors.");
  finishWithWriting(lines, output, planned, path);
  planned.plan.equivalents = std::move(lines);
  return std::move(planned.plan);
}

Outcome moveToDisk(const Dataset& dataset, const MoveRequest& request, const OutputPlace& place, const Job& job) {
  const std::int64_t privateBytesBefore = privateMemoryBytes();
  const auto outputFrom = [&](const Dataset& source) { return outputOfMove(source, request, place.path); };
  const Output output = outputFrom(dataset);
  Plan plan = describedMove(writeOutput(dataset, output, outputFrom, place, job), dataset, request, output, place.path);
  return Outcome::ofWritten(std::move(plan), place.path, privateBytesBefore);
}

}  // namespace

Plan planMove(const Dataset& dataset, const MoveRequest& request, const Job& job, bool checksCasts) {
  if (const auto place = placeOnDisk(request)) {
    const Output output = outputOfMove(dataset, request, place->path);
    return describedMove(planOutput(dataset, output, *place, checksCasts, job), dataset, request, output, place->path);
  }
  const Move move(extract(dataset, request.scope), request);
  Plan plan = planOn(*deviceFor(move.shipment, request), move, dataset, request, job);
  if (checksCasts && request.device != "meta" && !plan.refusal)
    addLosses(plan.caveats.losses, lossesOfCasts(move.shipment.leaves, move.dtypes, job));
  return plan;
}

Outcome runMove(const Dataset& dataset, const MoveRequest& request, const Job& job) {
  if (const auto place = placeOnDisk(request)) return moveToDisk(dataset, request, *place, job);
  const Move move(extract(dataset, request.scope), request);
  const Shipment& shipment = move.shipment;
  const DevicePtr device = deviceFor(shipment, request);
  Plan plan = planOn(*device, move, dataset, request, job);
  plan.throwIfRefused();  // before any scan
  // Shared memory that is kept outlives us, as a file does.
  const SourceWatch watch(dataset, request.keep ? shipment.leaves : std::vector<Leaf>(), job);
  const double checking = request.device != "meta" && move.casts.scansFirst() ? 1 : 0;
  if (checking > 0) addLosses(plan.caveats.losses, move.casts.lossesBefore(job.part(checking, 3)));
  // A refusal names every loss.
  if (plan.stopsAtLoss()) addLosses(plan.caveats.losses, move.casts.lossesUnread(job.part(0, 1)));
  plan.throwIfRefused();
  const std::int64_t privateBytesBefore = privateMemoryBytes();
  const Delivery delivery = device->receive(shipment, job.part(3 - checking, 3));
  try {
    addLosses(plan.caveats.losses, move.casts.lossesAfter(job.part(0, 1)));
    if (const auto change = request.keep ? watch.change() : std::nullopt) plan.caveats.losses.push_back(*change);
    plan.throwIfRefused();
  } catch (...) {
    std::error_code ignored;
    if (request.keep) std::filesystem::remove_all(delivery.path, ignored);
    throw;
  }

  auto result = std::make_shared<Dataset>();
  result->name = resultName(dataset, request, device->name());
  result->path = delivery.path;
  result->memmapPath = delivery.memmapPath;
  result->format = delivery.format;
  result->originPath = dataset.protectedPath();
  result->isTemporary = !request.keep;
  result->rows = shipment.rows;
  const std::optional<std::string> label = request.device == kSameDevice ? shipment.dict.device() : device->name();
  result->root = label ? withDeviceLabel(delivery.dict, *label) : delivery.dict;
  return Outcome::observe(std::move(plan), std::move(result), privateBytesBefore, {});
}

}  // namespace tdscope
