#include "core/actions/like.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/actions/copy_losses.h"
#include "core/actions/rebatch.h"
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/staged_output.h"
#include "core/base/text.h"
#include "core/dict/node_index.h"
#include "core/dict/walk.h"
#include "core/formats/memmap_writer.h"
#include "core/formats/open.h"
#include "core/formats/torchrl/checkpoint_writer.h"

namespace tdscope {
namespace {

Destination destinationOf(const Dataset& dataset, const LikeRequest& request) {
  return {request.destination, OutputKind::Folder, dataset.protectedPath()};
}

DType dtypeFor(const Leaf& leaf, const LikeRequest& request) {
  DType dtype = leaf.values.dtype();
  for (const DTypeOverride& rule : request.dtypes) dtype = isWithin(leaf.key, rule.key) ? rule.dtype : dtype;
  return dtype;
}

void checkOverrides(const Node& model, const std::vector<DTypeOverride>& rules) {
  const std::vector<Leaf> leaves = leavesOf(model);
  for (const DTypeOverride& rule : rules) {
    (void)model.at(rule.key);
    if (std::ranges::none_of(leaves, [&](const Leaf& leaf) { return isWithin(leaf.key, rule.key); })) {
      throw Error(ErrorKind::Argument,
                  "holds no leaf of its own to take a dtype; in a lazy stack, name the members' leaves", {},
                  formatKey(rule.key));
    }
  }
}

/// The leaf of the source that a leaf of the result is made like. A stack may have gained members.
const Tensor& modelFor(const Node& source, const Key& key) {
  const Node* node = &source;
  for (const std::string& name : key) {
    const TensorDict& dict = *node->as<TensorDict>();
    node = dict.isStack() ? &dict.entries()[std::stoul(name) % dict.entries().size()].node : dict.child(name);
  }
  return *node->values();
}

/// Python names a leaf once for all members of a lazy stack, so it cannot give them different dtypes.
void addPythonCasts(Equivalents& lines, const Node& result, const Plan& plan) {
  std::map<std::string, DType> wanted;
  std::map<std::string, std::string> casts;
  std::set<std::string> disputed;
  for (const LeafVerdict& leaf : plan.leaves) {
    const std::string key = pythonKey(withoutMemberNumbers(result, leaf.key));
    if (wanted.emplace(key, leaf.after.dtype).first->second != leaf.after.dtype) disputed.insert(key);
    if (leaf.before.dtype != leaf.after.dtype)
      casts[key] = fmt::format("{}: torch.{}", key, dtypeName(leaf.after.dtype));
  }
  if (std::ranges::any_of(disputed, [&](const std::string& key) { return casts.contains(key); }))
    return withdrawPython(lines, "Python cannot give a lazy stack's members different dtypes.");
  if (casts.empty()) return;
  const char* blank = holdsJaggedLeaf(result) ? "t.to({{{}}}.get(key, t.dtype))"
                                              : "t.new_empty((), dtype={{{}}}.get(key, t.dtype)).expand(t.shape)";
  std::vector<std::string> items;
  for (const auto& [key, item] : casts) items.push_back(item);
  const std::string cast = fmt::format(fmt::runtime(blank), join(items, ", "));
  extendEquivalents(lines, ".named_apply(lambda key, t: " + cast + ", nested_keys=True)", "");
}

/// Python resizes by expanding one row, and that row has neither such a stack nor a jagged leaf.
bool losesStructureInOneRow(const TensorDict& model) {
  bool loses = holdsJaggedLeaf(model);
  forEachNode(model, {}, [&](const Key&, const Node& node) {
    loses = loses ||
            (node.kind() == NodeKind::Stack && *node.as<TensorDict>()->traits().stackDim < model.batchSize().size());
  });
  return loses;
}

Equivalents likeEquivalents(const Dataset& dataset, const LikeRequest& request, const TensorDict& model,
                            const TensorDict& result, const Plan& plan) {
  Equivalents lines = startEquivalents(dataset, request.scope, "like", request.destination);
  if (request.fromRow)
    extendEquivalents(lines, fmt::format("[{}]", *request.fromRow),
                      commandOption("from-row", std::to_string(*request.fromRow)));
  const Shape& batchSize = result.batchSize();
  const bool resized = batchSize != model.batchSize();
  // Python can only expand one element to another size, and casting first keeps the cast that small.
  if (resized && !model.batchSize().empty())
    extendEquivalents(lines, fmt::format("[{}]", fmt::join(Shape(model.batchSize().size()), ", ")), "");

  if (resized && losesStructureInOneRow(model))
    withdrawPython(lines, "Python cannot resize a jagged leaf, or a lazy stack along its members.");

  addPythonCasts(lines, result, plan);
  for (const DTypeOverride& rule : request.dtypes) {
    extendEquivalents(lines, "",
                      commandOption("dtype", fmt::format("{}={}", formatKey(rule.key), dtypeName(rule.dtype))));
  }
  if (resized) {
    extendEquivalents(lines, batchSize.empty() ? "" : fmt::format(".expand({})", fmt::join(batchSize, ", ")),
                      commandOption("batch", batchSize.empty() ? "[]" : fmt::format("{}", fmt::join(batchSize, ","))));
  }
  const bool jagged = holdsJaggedLeaf(model);
  extendEquivalents(
      lines, (jagged ? ".apply(torch.zeros_like).memmap(" : ".memmap_like(") + pythonQuoted(request.destination) + ")",
      request.reserve ? " --reserve" : "");
  if (lines.python.empty()) return lines;

  if (jagged) {
    lines.differences.emplace_back("memmap_like fails on a jagged leaf, so Python makes the zeros in memory first.");
  } else if (request.reserve) {
    lines.differences.emplace_back("Python cannot reserve the space; its files are sparse.");
  }
  lines.differences.emplace_back("Python writes over a folder that exists; tdscope refuses one that is not empty.");
  return lines;
}

/// The batch dimensions over which TorchRL will count the new buffer's steps.
std::size_t bufferDimensions(const Dataset& dataset, const Shape& batchSize) {
  const bool hasEnvironments = dataset.rows.timeAxis == 0 && dataset.dict().batchSize().size() > 1;
  return hasEnvironments ? std::min<std::size_t>(batchSize.size(), 2) : 1;
}

/// What matters to the user here is not how Python would make the folder, but how it takes it over.
void describeLoadingAsBuffer(Equivalents& lines, const std::string& destination, const TensorDict& rows,
                             std::size_t ndim) {
  // This class writes an `index` to each row, and would keep that in memory unless there is a file for it.
  const char* kind = rows.child("index") != nullptr ? "TensorDictReplayBuffer" : "ReplayBuffer";
  extendEquivalents(lines, "", " --as-buffer");
  lines.python = fmt::format(
      "from pathlib import Path; from torchrl.data import LazyMemmapStorage, {0}; "
      "storage = LazyMemmapStorage({1}, ndim={2}, scratch_dir={3}, existsok=True); "
      "storage.loads(Path(storage.scratch_dir)); buffer = {0}(storage=storage)",
      kind, elementCount(leadingSizes(rows.batchSize(), ndim)), ndim,
      pythonQuoted(resolvedPath(destination) + "/storage"));
  lines.differences = {"The Python line loads the new buffer in place, with no row filled."};
}

struct PreparedLike {
  Plan plan;
  MemmapLayout layout;
};

PreparedLike prepareLike(const Dataset& dataset, const LikeRequest& request) {
  Node model = extract(dataset, request.scope).dict;
  if (request.fromRow) model = indexNode(model, {*request.fromRow});
  model.throwIfDamaged();
  const auto* modelDict = model.as<TensorDict>();
  if (!request.dtypes.empty()) checkOverrides(model, request.dtypes);

  PreparedLike prepared;
  Plan& plan = prepared.plan;
  const TensorDict resized = rebatched(*modelDict, request.batchSize.value_or(modelDict->batchSize()), plan.warnings);
  std::vector<Tensor> blanks;
  std::int64_t apparentBytes = 0;
  for (const Leaf& leaf : leavesOf(resized)) {
    const Tensor& blank = blanks.emplace_back(Tensor::meta(dtypeFor(leaf, request), leaf.values.shape()));
    const Storage before = modelFor(model, leaf.key).storage();
    apparentBytes = saturatingAdd(apparentBytes, blank.byteSize());
    plan.leaves.push_back({leaf.key,
                           {before.device, leaf.values.dtype(), before.kind},
                           {"cpu", blank.dtype(), StorageKind::Mapped},
                           request.reserve ? blank.byteSize() : 0,
                           fmt::format("mapped to a new {} file of {}", request.reserve ? "reserved" : "sparse",
                                       formatBytes(blank.byteSize()))});
  }
  const TensorDict blankDict = withLeaves(resized, blanks);
  plan.preview = catalogOf(blankDict, kPreviewOptions);
  plan.place = "disk space";
  plan.equivalents = likeEquivalents(dataset, request, *modelDict, blankDict, plan);
  try {
    plan.room = diskHeadroom(request.destination);
    const Shape& batchSize = blankDict.batchSize();
    if (request.asBuffer && (batchSize.empty() || batchSize[0] == 0))
      throw Error(ErrorKind::Argument, "a buffer needs a batch size, which is its capacity");
    if (request.asBuffer)
      describeLoadingAsBuffer(plan.equivalents, request.destination, blankDict, bufferDimensions(dataset, batchSize));
    prepared.layout = layOutMemmap(blankDict, request.asBuffer ? RowModel{.filledRows = 0} : RowModel());
    checkDestination(destinationOf(dataset, request));
  } catch (const Error& error) {
    plan.refusal = error.what();
  }
  plan.leavesSomethingOut = !prepared.layout.omissions.empty();
  plan.warnings.insert(plan.warnings.end(), prepared.layout.omissions.begin(), prepared.layout.omissions.end());
  std::ranges::copy(lossesOfNames(prepared.layout), std::back_inserter(plan.warnings));
  plan.settleBudget();
  plan.warnOfOvercommit(apparentBytes);
  return prepared;
}

}  // namespace

Plan planLike(const Dataset& dataset, const LikeRequest& request) { return prepareLike(dataset, request).plan; }

Plan createLike(const Dataset& dataset, const LikeRequest& request, const Job& job) {
  PreparedLike prepared = prepareLike(dataset, request);
  prepared.plan.throwIfRefused();

  writeStaged(destinationOf(dataset, request), job, [&](const std::string& staged) {
    writeMemmapFolder(prepared.layout, request.asBuffer ? startCheckpoint(staged, 0) : staged,
                      request.reserve ? LeafContent::Reserved : LeafContent::Sparse, job);
  });
  return std::move(prepared.plan);
}

Outcome runLike(const Dataset& dataset, const LikeRequest& request, const Job& job) {
  const std::int64_t privateBytesBefore = privateMemoryBytes();
  Plan plan = createLike(dataset, request, job);
  // The result is read back like any other folder, so what is observed is what a later reader will get. It is in place
  // by now, so a cancel comes too late.
  return Outcome::observe(std::move(plan), openDataset(request.destination), privateBytesBefore, {});
}

}  // namespace tdscope
