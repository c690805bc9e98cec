#include "core/actions/equivalents.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/file.h"
#include "core/base/text.h"
#include "core/dict/select_keys.h"
#include "core/dict/walk.h"

namespace tdscope {
namespace {

std::string subscript(const Index& index) { return index.empty() ? "" : "[" + pythonIndex(index) + "]"; }

std::string pythonSubscripts(const Dataset& dataset, const Selection& selection) {
  const Ring ring = ringOf(dataset, selection);
  const Index index = parseIndex(selection.index);
  const std::string filled = subscript(filledIndex(dataset, selection));
  if (const auto stored = ring.storedIndex(index)) return filled + subscript(*stored);
  return fmt::format("[torch.arange({}).roll(-{})]{}", ring.rowCount, ring.oldestRow, subscript(index));
}

/// Keys are selected before rows are, since a leaf that is left out may be one that Python cannot index.
std::string pythonNode(const Dataset& dataset, const Scope& scope) {
  std::vector<std::string> keys;
  for (const Key& key : scope.keys) keys.push_back(pythonKey(key));
  return fmt::format("TensorDict.load_memmap({}){}{}{}", pythonQuoted(dataset.memmapPath),
                     pythonPathTo(dataset.root, scope.selection.key),
                     keys.empty() ? "" : ".select(" + join(keys, ", ") + ")",
                     pythonSubscripts(dataset, scope.selection));
}

bool isOfSampler(const Key& key) { return isWithin(key, {kPriorityKey[0]}); }

/// Why pythonNode() would fail; empty if it would not.
std::string obstacleToLoading(const Dataset& dataset, const Scope& scope) {
  const Selection& selection = scope.selection;
  Node node = dataset.root.at(selection.key);
  if (dataset.showsPriorities && (isOfSampler(selection.key) || std::ranges::any_of(scope.keys, isOfSampler)))
    return "Python keeps the priorities in the sampler, and not in the storage.";
  if (const auto* dict = node.as<TensorDict>(); dict != nullptr && !scope.keys.empty()) {
    if (std::ranges::any_of(scope.keys, [&](const Key& key) { return withoutMemberNumbers(node, key) != key; }))
      return "Python cannot select from one member of a lazy stack.";
    node = selectKeys(*dict, scope.keys);
  }
  const Index index = parseIndex(selection.index);
  const std::string subscripts = pythonSubscripts(dataset, selection);
  const bool takesOneRow =
      index.size() == 1 && std::holds_alternative<std::int64_t>(index.front()) && subscripts == subscript(index);
  return holdsJaggedLeaf(node) && !subscripts.empty() && !takesOneRow ? "torch cannot slice a jagged leaf." : "";
}

/// Copy-on-write, so that nothing done to the tensor can change the file. Empty if torch has no such view.
std::string pythonMapping(const Tensor& leaf) {
  const Range bytes = leaf.bounds();
  Shape strides;
  for (const Axis& axis : leaf.layout().axes) {
    if (axis.gather || axis.byteStride < 0 || axis.byteStride % itemBytes(leaf.dtype()) != 0) return {};
    strides.push_back(axis.byteStride / itemBytes(leaf.dtype()));
  }
  if (!leaf.isMapped() || bytes.empty()) return {};
  return fmt::format("torch.from_numpy(numpy.memmap({}, 'uint8', 'c', {}, {})).view(torch.{}).as_strided({}, {})",
                     pythonQuoted(leaf.storage().file), leaf.storage().fileByteOffset + bytes.begin, bytes.size(),
                     dtypeName(leaf.dtype()), formatShape(leaf.shape()), formatShape(strides));
}

std::string pythonLoad(const Dataset& dataset, const Scope& scope) {
  const Selection& selection = scope.selection;
  if (dataset.root.at(selection.key).as<TensorDict>() != nullptr) return pythonNode(dataset, scope);
  return fmt::format("TensorDict({{{}: {}}}, {})", pythonQuoted(selection.key.back()), pythonNode(dataset, {selection}),
                     formatShape(extract(dataset, scope).dict.batchSize()));
}

void noteDifferences(const Dataset& dataset, const Selection& selection, std::vector<std::string>& differences) {
  for (const IndexItem& item : parseIndex(selection.index)) {
    const auto* slice = std::get_if<Slice>(&item);
    if (slice != nullptr && slice->step < 0) differences.emplace_back("torch refuses a slice with a negative step.");
    if (std::holds_alternative<IndexList>(item))
      differences.emplace_back("In Python, indexing by a list copies; here it stays a view of the mapping.");
  }
  if (dataset.showsPriorities && selection.key.empty()) differences.emplace_back("Python leaves out sampler/priority.");
  bool hasClass = false;
  forEachNode(dataset.root, {}, [&](const Key&, const Node& node) {
    hasClass = hasClass || (node.as<TensorDict>() != nullptr && !node.as<TensorDict>()->traits().className.empty());
  });
  if (hasClass) differences.emplace_back("Python loads a tensorclass only once its class is defined.");
}

}  // namespace

Equivalents startEquivalents(const Dataset& dataset, const Scope& scope) {
  Equivalents result;
  if (dataset.path.empty()) {
    result.differences.emplace_back(
        "This dataset lives only in this window. Save a copy to reach it from Python or a shell.");
    return result;
  }
  const Selection& selection = scope.selection;
  if (dataset.memmapPath.empty()) {
    result.differences.push_back(
        fmt::format("Python's load_memmap does not read this {} as it is shown here.", dataset.format));
  } else if (const std::string obstacle = obstacleToLoading(dataset, scope); !obstacle.empty()) {
    result.differences.push_back(obstacle);
  } else {
    result.python = pythonLoad(dataset, scope);
    noteDifferences(dataset, selection, result.differences);
  }
  return result;
}

void finishWithWriting(Equivalents& lines, const Output& output, const PlannedOutput& planned,
                       const std::string& path) {
  const Writer* writer = output.writer;
  if (writer == &kCheckpointWriter) return showLoading(lines, planned.fitted, path);
  if (lines.python.empty()) return;
  const std::string quoted = pythonQuoted(path);
  if (writer == &kSafetensorsWriter) {
    lines.python = fmt::format("safetensors.torch.save_file({}, {})", lines.python, quoted);
  } else if (writer == &kZarrWriter || writer == &kHdf5Writer) {
    lines.python += fmt::format(".to_{}({})", writer == &kZarrWriter ? "zarr" : "h5", quoted);
  } else if (writer->recordsRows) {
    lines.python += fmt::format(".memmap({}, copy_existing=True)", quoted);
  } else {
    return withdrawPython(lines, "tensordict does not write this format.");
  }
  lines.differences.emplace_back("Python fills the holes of sparse files, and writes over what exists.");
  if (writer == &kTdzWriter || writer == &kZarrWriter)
    lines.differences.push_back(fmt::format("It needs tensordict 0.14 for {}.", writer->format.suffixes[0]));
  if (output.isReordered)
    lines.differences.emplace_back("It leaves the rows as they are stored, and not oldest first.");
}

void showLoading(Equivalents& lines, const Fitted& fitted, const std::string& path) {
  lines.python = "path = " + pythonQuoted(resolvedPath(path));
  for (const std::string_view line : split(trim(fitted.loading), '\n')) lines.python.append("; ").append(line);
  lines.differences = {"The Python line loads the new buffer in place, so that it stays mapped."};
}

std::string pythonLoading(const Dataset& dataset, const Selection& selection) {
  const Node& node = dataset.root.at(selection.key);
  node.throwIfDamaged();
  if (!dataset.memmapPath.empty() && !dataset.path.empty()) {
    if (!obstacleToLoading(dataset, {selection}).empty()) return {};
    return "import torch\nfrom tensordict import TensorDict\ndata = " + pythonNode(dataset, {selection}) + "\n";
  }
  const auto* leaf = node.as<Tensor>();
  const std::string mapping = leaf != nullptr ? pythonMapping(*leaf) : "";
  if (mapping.empty()) return {};
  return "import numpy, torch\ndata = " + mapping + pythonSubscripts(dataset, selection) + "\n";
}

std::string pythonPathTo(const Node& root, const Key& key) {
  std::string path;
  const Node* node = &root;
  for (const std::string& name : key) {
    const TensorDict& dict = *node->as<TensorDict>();
    if (dict.isStack() && dict.placeOf(name)) {
      path += ".tensordicts[" + name + "]";
    } else {
      path += dict.traits().className.empty() ? "[" + pythonQuoted(name) + "]" : ".get(" + pythonQuoted(name) + ")";
    }
    node = dict.child(name);
  }
  return path;
}

Key withoutMemberNumbers(const Node& root, const Key& key) {
  Key names;
  const Node* node = &root;
  for (const std::string& name : key) {
    const auto* dict = node != nullptr ? node->as<TensorDict>() : nullptr;
    if (dict == nullptr || !dict->isStack() || !dict->placeOf(name)) names.push_back(name);
    node = dict != nullptr ? dict->child(name) : nullptr;
  }
  return names;
}

std::string pythonCastOfFloats(DType dtype) {
  return fmt::format(".apply(lambda t: t.to(torch.{}) if t.is_floating_point() else t)", dtypeName(dtype));
}

bool holdsJaggedLeaf(const Node& node) {
  bool found = false;
  forEachNode(node, {}, [&](const Key&, const Node& inner) { found = found || inner.kind() == NodeKind::Jagged; });
  return found;
}

void withdrawPython(Equivalents& equivalents, const std::string& reason) {
  if (equivalents.python.empty()) return;
  equivalents.python.clear();
  equivalents.differences = {reason};
}

void extendEquivalents(Equivalents& equivalents, const std::string& python) {
  if (!equivalents.python.empty()) equivalents.python += python;
}

}  // namespace tdscope
