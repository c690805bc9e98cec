#include "core/actions/like.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/actions/rebatch.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/dict/node_index.h"
#include "core/dict/walk.h"
#include "core/tensor/sources/derived.h"
#include "core/write/output.h"

namespace tdscope {
namespace {

DType dtypeFor(const Leaf& leaf, const LikeRequest& request) {
  const DType own = leaf.values.dtype();
  DType dtype = own;
  for (const DTypeOverride& rule : request.dtypes) {
    if (leaf.key == rule.key || (isWithin(leaf.key, rule.key) && castApplies(own, rule.dtype, request.floatsOnly)))
      dtype = rule.dtype;
  }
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
void addPythonCasts(Equivalents& lines, const Output& output) {
  const Node result = output.content.dict;
  std::map<std::string, DType> wanted;
  std::map<std::string, std::string> casts;
  std::set<std::string> disputed;
  for (auto origin = output.origins.begin(); const Leaf& leaf : leavesOf(result)) {
    const std::string key = pythonKey(withoutMemberNumbers(result, leaf.key));
    const DType dtype = leaf.values.dtype();
    if (wanted.emplace(key, dtype).first->second != dtype) disputed.insert(key);
    if ((origin++)->values.dtype() != dtype) casts[key] = fmt::format("{}: torch.{}", key, dtypeName(dtype));
  }
  if (std::ranges::any_of(disputed, [&](const std::string& key) { return casts.contains(key); }))
    return withdrawPython(lines, "Python cannot give a lazy stack's members different dtypes.");
  if (casts.empty()) return;
  const char* blank = holdsJaggedLeaf(result) ? "t.to({{{}}}.get(key, t.dtype))"
                                              : "t.new_empty((), dtype={{{}}}.get(key, t.dtype)).expand(t.shape)";
  std::vector<std::string> items;
  for (const auto& [key, item] : casts) items.push_back(item);
  const std::string cast = fmt::format(fmt::runtime(blank), join(items, ", "));
  extendEquivalents(lines, ".named_apply(lambda key, t: " + cast + ", nested_keys=True)");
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
                            const Output& output) {
  Equivalents lines = startEquivalents(dataset, request.scope);
  if (request.fromRow) extendEquivalents(lines, fmt::format("[{}]", *request.fromRow));
  const Shape& batchSize = output.content.dict.batchSize();
  const bool resized = batchSize != model.batchSize();
  // Python can only expand one element to another size, and casting first keeps the cast that small.
  if (resized && !model.batchSize().empty())
    extendEquivalents(lines, fmt::format("[{}]", fmt::join(Shape(model.batchSize().size()), ", ")));

  if (resized && losesStructureInOneRow(model))
    withdrawPython(lines, "Python cannot resize a jagged leaf, or a lazy stack along its members.");

  if (!request.dtypes.empty()) addPythonCasts(lines, output);
  if (resized && !batchSize.empty()) extendEquivalents(lines, fmt::format(".expand({})", fmt::join(batchSize, ", ")));
  if (output.writer->format.kind == OutputKind::File || !output.writer->recordsRows)
    withdrawPython(lines, "memmap_like makes only folders.");
  const bool jagged = holdsJaggedLeaf(model);
  extendEquivalents(
      lines, (jagged ? ".apply(torch.zeros_like).memmap(" : ".memmap_like(") + pythonQuoted(request.destination) + ")");
  if (lines.python.empty()) return lines;

  if (jagged) {
    lines.differences.emplace_back("memmap_like fails on a jagged leaf, so Python makes the zeros in memory first.");
  } else if (request.reserve) {
    lines.differences.emplace_back("Python cannot reserve the space; its files are sparse.");
  }
  lines.differences.emplace_back("Python writes over a folder that exists; tdscope refuses one that is not empty.");
  return lines;
}

TensorDict modelOf(const Dataset& dataset, const LikeRequest& request) {
  Node model = extract(dataset, request.scope).dict;
  if (request.fromRow) model = indexNode(model, {*request.fromRow});
  model.throwIfDamaged();
  if (!request.dtypes.empty()) checkOverrides(model, request.dtypes);
  return *model.as<TensorDict>();
}

Output outputOfLike(const Dataset& dataset, const LikeRequest& request, const TensorDict& model) {
  Output output{.writer = &treeWriterFor(request.destination, request.asBuffer ? &kCheckpointWriter : nullptr),
                .isBlank = true};
  if ((request.asBuffer || request.reserve) && !kMemmapWriter.takes(request.destination))
    throw Error(ErrorKind::Argument, "only a folder can be a buffer, or have its space reserved", request.destination);
  const TensorDict resized = rebatched(model, request.batchSize.value_or(model.batchSize()), output.caveats.warnings);
  const Node source = model;
  std::vector<Tensor> blanks;
  for (const Leaf& leaf : leavesOf(resized)) {
    blanks.push_back(zeroBytesTensor(dtypeFor(leaf, request), leaf.values.shape()));
    output.origins.push_back({leaf.key, modelFor(source, leaf.key)});
  }
  output.content = {.dict = withLeaves(resized, blanks), .reservesSpace = request.reserve};
  if (request.asBuffer) {
    const bool hasEnvironments = dataset.rows.timeAxis == 0 && dataset.dict().batchSize().size() > 1;
    output.content.rows = {.filledRows = 0, .timeAxis = hasEnvironments ? 0U : 1U};
  }
  return output;
}

Plan planOrMakeLike(const Dataset& dataset, const LikeRequest& request, bool makes, const Job& job) {
  const TensorDict model = modelOf(dataset, request);
  const Output output = outputOfLike(dataset, request, model);
  const OutputPlace place{request.destination, request.allowsLoss};
  const auto readsNoValue = [](const Dataset&) { return std::optional<Output>(); };
  PlannedOutput planned =
      makes ? writeOutput(dataset, output, readsNoValue, place, job) : planOutput(dataset, output, place, false, job);
  Equivalents& lines = planned.plan.equivalents = likeEquivalents(dataset, request, model, output);
  if (request.asBuffer && !planned.fitted.loading.empty()) {
    showLoading(lines, planned.fitted, request.destination);
  }
  return std::move(planned.plan);
}

}  // namespace

Plan planLike(const Dataset& dataset, const LikeRequest& request) {
  return planOrMakeLike(dataset, request, false, {});
}

Plan createLike(const Dataset& dataset, const LikeRequest& request, const Job& job) {
  return planOrMakeLike(dataset, request, true, job);
}

Outcome runLike(const Dataset& dataset, const LikeRequest& request, const Job& job) {
  const std::int64_t privateBytesBefore = privateMemoryBytes();
  return Outcome::ofWritten(createLike(dataset, request, job), request.destination, privateBytesBefore);
}

}  // namespace tdscope
