#include "core/actions/equivalents.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/dict/walk.h"

namespace tdscope {
namespace {

std::string subscript(const Index& index) { return index.empty() ? "" : "[" + formatIndex(index) + "]"; }

/// The members of a lazy stack are not keys in Python.
std::string pythonPathTo(const Dataset& dataset, const Key& key) {
  std::string path;
  const Node* node = &dataset.root;
  for (const std::string& name : key) {
    const TensorDict& dict = *node->as<TensorDict>();
    const char* form = dict.isStack() && dict.placeOf(name) ? ".tensordicts[{1}]"
                                                            : (dict.traits().className.empty() ? "[{0}]" : ".get({0})");
    path += fmt::format(fmt::runtime(form), pythonQuoted(name), name);
    node = dict.child(name);
  }
  return path;
}

std::string pythonSubscripts(const Dataset& dataset, const Selection& selection) {
  const Ring ring = ringOf(dataset, selection);
  const Index index = parseIndex(selection.index);
  const std::string filled = subscript(selection.filledOnly ? filledIndex(dataset, selection.key) : Index());
  if (const auto stored = ring.storedIndex(index)) return filled + subscript(*stored);
  return fmt::format("[torch.arange({}).roll(-{})]{}", ring.rowCount, ring.oldestRow, subscript(index));
}

std::string pythonNode(const Dataset& dataset, const Selection& selection) {
  return fmt::format("TensorDict.load_memmap({}){}{}", pythonQuoted(dataset.memmapPath),
                     pythonPathTo(dataset, selection.key), pythonSubscripts(dataset, selection));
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
  std::string line = pythonNode(dataset, selection);
  if (dataset.root.at(selection.key).as<TensorDict>() == nullptr) {
    return fmt::format("TensorDict({{{}: {}}}, {})", pythonQuoted(selection.key.back()), line,
                       formatShape(extract(dataset, scope).dict.batchSize()));
  }
  std::vector<std::string> keys;
  for (const Key& key : scope.keys) keys.push_back(pythonKey(key));
  return keys.empty() ? line : fmt::format("{}.select({})", line, join(keys, ", "));
}

void noteDifferences(const Dataset& dataset, const Selection& selection, std::vector<std::string>& differences) {
  for (const IndexItem& item : parseIndex(selection.index)) {
    const auto* slice = std::get_if<Slice>(&item);
    if (slice != nullptr && slice->step < 0) differences.emplace_back("torch refuses a slice with a negative step.");
    if (std::holds_alternative<IndexList>(item))
      differences.emplace_back("In Python, indexing by a list copies; here it stays a view of the mapping.");
  }
  bool hasClass = false;
  forEachNode(dataset.root, {}, [&](const Key&, const Node& node) {
    hasClass = hasClass || (node.as<TensorDict>() != nullptr && !node.as<TensorDict>()->traits().className.empty());
  });
  if (hasClass) differences.emplace_back("Python loads a tensorclass only once its class is defined.");
}

/// A leading dash would read as an option.
std::string pathArgument(const std::string& path) { return shellQuoted(path.starts_with('-') ? "./" + path : path); }

}  // namespace

Equivalents startEquivalents(const Dataset& dataset, const Scope& scope, std::string_view command,
                             const std::string& argument) {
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
  } else {
    result.python = pythonLoad(dataset, scope);
    noteDifferences(dataset, selection, result.differences);
  }
  result.command = fmt::format("tdscope-cli {} {} {}", command, pathArgument(dataset.path), pathArgument(argument));
  if (dataset.options.groupDottedNames) result.command += " --group-dots";
  for (const std::string& raw : dataset.options.rawLeaves) result.command += commandOption("raw", raw);
  for (const std::string& definition : dataset.options.derived) result.command += commandOption("derive", definition);
  if (const auto length = dataset.options.filledRows)
    result.command += commandOption("length", std::to_string(*length));
  if (const auto cursor = dataset.options.oldestRow) result.command += commandOption("cursor", std::to_string(*cursor));
  if (!selection.key.empty()) result.command += commandOption("key", formatKey(selection.key));
  if (selection.filledOnly && !filledIndex(dataset, selection.key).empty()) result.command += " --filled";
  if (ringOf(dataset, selection).oldestRow != 0) result.command += " --oldest-first";
  if (!trim(selection.index).empty()) result.command += commandOption("index", selection.index);
  for (const Key& key : scope.keys) result.command += commandOption("select", formatKey(key));
  return result;
}

std::string pythonLoading(const Dataset& dataset, const Selection& selection) {
  if (!dataset.memmapPath.empty() && !dataset.path.empty())
    return "import torch\nfrom tensordict import TensorDict\ndata = " + pythonNode(dataset, selection) + "\n";
  const auto* leaf = dataset.root.at(selection.key).as<Tensor>();
  const std::string mapping = leaf != nullptr ? pythonMapping(*leaf) : "";
  if (mapping.empty()) return {};
  return "import numpy, torch\ndata = " + mapping + pythonSubscripts(dataset, selection) + "\n";
}

std::string commandOption(std::string_view name, const std::string& value) {
  return fmt::format(" --{} {}", name, shellQuoted(value));
}

std::string pythonKey(const Key& key) {
  std::vector<std::string> names;
  for (const std::string& name : key) names.push_back(pythonQuoted(name));
  return names.size() == 1 ? names.front() : "(" + join(names, ", ") + ")";
}

std::string pythonCastOfFloats(DType dtype) {
  return fmt::format(".apply(lambda t: t.to(torch.{}) if t.is_floating_point() else t)", dtypeName(dtype));
}

void extendEquivalents(Equivalents& equivalents, const std::string& python, const std::string& command) {
  if (!equivalents.python.empty()) equivalents.python += python;
  if (!equivalents.command.empty()) equivalents.command += command;
}

}  // namespace tdscope
