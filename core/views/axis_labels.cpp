#include "core/views/axis_labels.h"

#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "core/episodes/layouts/as_steps.h"
#include "core/formats/metadata.h"

namespace tdscope {
namespace {

constexpr std::int64_t kMostNamedPositions = 4096;

/// What followed a step is named as the step's own entry is.
Key withoutNext(Key key) {
  if (key.size() > 1 && key[0] == "next") key.erase(key.begin());
  if (!key.empty() && key[0].starts_with("next_")) key[0].erase(0, std::string_view("next_").size());
  return key;
}

/// Whether a list called STEM_names is about this leaf. Sizes alone would give a pose of 7 the names of 7 joints.
bool isNamedBy(const Key& leaf, std::string_view stem) {
  constexpr std::array kPerJoint{"action", "actions", "act", "qpos", "qvel", "effort", "state", "torque"};
  const std::string name = leaf.back().substr(leaf.back().rfind('.') + 1);  // npos wraps to 0
  if (stem == "joint" || stem == "motor" || stem == "dof") {
    if (std::ranges::find(kPerJoint, name) != kPerJoint.end()) return true;
  }
  return !stem.empty() &&
         std::ranges::any_of(leaf, [&](const std::string& part) { return part.find(stem) != std::string::npos; });
}

/// Looks at the leaf's attributes, and then at the entries and attributes of each dict above it.
AxisLabel listedChannels(const Dataset& dataset, const Key& key, std::int64_t count) {
  constexpr std::string_view kSuffix = "_names";
  AxisLabel found;
  const auto consider = [&](std::string_view name, const Json& list, bool isOwn) {
    const std::string_view stem = name.ends_with(kSuffix) ? name.substr(0, name.size() - kSuffix.size()) : "";
    const bool applies = isOwn ? name == "names" || name == "columns" || !stem.empty() : isNamedBy(key, stem);
    const auto* items = list.as<Json::Array>();
    if (!applies || !found.positions.empty() || items == nullptr || std::ssize(*items) != count) return;
    found = {std::string(stem), namesFromJson(&list)};
  };
  for (Key at = key; found.positions.empty(); at.pop_back()) {
    const Node& node = dataset.root.at(at);
    if (node.attributes()) {
      for (const auto& [name, value] : *node.attributes()->as<Json::Object>()) consider(name, value, at == key);
    }
    if (const auto* dict = node.as<TensorDict>()) {
      for (const auto& [name, entry] : dict->entries()) {
        if (entry.as<Value>() != nullptr) consider(name, *entry.as<Value>()->json, false);
      }
    }
    if (at.empty()) break;
  }
  return found.positions.empty() ? AxisLabel() : found;
}

void nameStepAxes(const Dataset& dataset, const Key& key, std::size_t dictRank, std::vector<AxisLabel>& axes) {
  if (!followsRows(dataset, key) || stepLayoutName(dataset).empty()) return;
  const std::size_t rank = dataset.dict().batchSize().size();
  const std::size_t time = dataset.rows.timeAxis;
  if (axes.size() < rank || time >= rank) return;
  axes[time].name = "time";
  if (rank == 2) axes[1 - time].name = time == 0 ? "env" : "trajectory";
  // TorchRL gives a group of agents one more batch dimension. In other formats that comes about by chance.
  if (dictRank == rank + 1 && axes.size() > rank && !dataset.memmapPath.empty()) axes[rank].name = "agent";
}

std::vector<AxisLabel> wholeLabels(const Dataset& dataset, const Subject& subject) {
  const Key& key = subject.selection.key;
  const Shape& shape = subject.wholeShape;
  std::vector<AxisLabel> axes(shape.size());
  const bool isTensor = dataset.root.at(key).as<Tensor>() != nullptr;
  const Key dictKey(key.begin(), key.end() - (dataset.root.at(key).as<TensorDict>() != nullptr ? 0 : 1));
  const DictTraits& traits = dataset.root.at(dictKey).as<TensorDict>()->traits();
  nameStepAxes(dataset, key, traits.batchSize.size(), axes);
  for (const DictTraits* named : {followsRows(dataset, key) ? &dataset.dict().traits() : &traits, &traits}) {
    for (std::size_t i = 0; i < std::min(named->names.size(), axes.size()); ++i) {
      if (!named->names[i].empty()) axes[i].name = named->names[i];
    }
  }
  if (!isTensor || axes.empty()) return axes;
  if (axes.size() > 1 || !followsRows(dataset, key)) {
    if (AxisLabel listed = listedChannels(dataset, key, shape.back()); !listed.positions.empty())
      axes.back() = {listed.name.empty() ? axes.back().name : listed.name, std::move(listed.positions)};
  }
  for (const LeafNames& given : dataset.options.names) {
    if (withoutNext(given.key) != withoutNext(key)) continue;
    for (std::size_t i = 1; i <= std::min(given.axes.size(), axes.size()); ++i) {
      if (const std::string& name = given.axes[given.axes.size() - i]; !name.empty()) axes[axes.size() - i].name = name;
    }
    if (std::ssize(given.channels) == shape.back()) axes.back().positions = given.channels;
  }
  return axes;
}

std::string labelOfPosition(const AxisLabel& axis, std::int64_t position) {
  if (!axis.positions.empty()) return axis.positions[static_cast<std::size_t>(position)];
  return axis.name.empty() ? "" : axis.name + " " + std::to_string(position);
}

}  // namespace

AxisLabels labelAxes(const Dataset& dataset, const Subject& subject) {
  const Node& node = dataset.root.at(subject.selection.key);
  if (node.as<Tensor>() == nullptr && node.as<TensorDict>() == nullptr) return {};
  const std::vector<AxisLabel> whole = wholeLabels(dataset, subject);
  AxisLabels labels;
  for (const AxisLabel& axis : whole) labels.whole.push_back(axis.name);

  const Index index = parseIndex(subject.selection.index);
  const auto isList = [](const IndexItem& item) { return std::holds_alternative<IndexList>(item); };
  if (gathersToFront(index) || std::ranges::count_if(index, isList) > 1) return labels;  // dimensions are merged
  std::vector<std::string> held;
  std::size_t axis = 0;
  for (const IndexItem& item : completeIndex(index, whole.size())) {
    if (std::holds_alternative<NewAxis>(item)) {
      labels.shown.emplace_back();
      continue;
    }
    const AxisLabel& label = whole[axis];
    const Layout picked = pickedPositions(item, subject.wholeShape[axis]);
    const bool isRows = axis++ == 0 && label.positions.empty();
    if (picked.axes.empty()) {
      if (std::string name = labelOfPosition(label, picked.byteOffset); !isRows && !name.empty())
        held.push_back(std::move(name));
      continue;
    }
    AxisLabel& shown = labels.shown.emplace_back(AxisLabel{label.name});
    if (isRows || picked.axes[0].size > kMostNamedPositions || (label.name.empty() && label.positions.empty()))
      continue;
    for (std::int64_t i = 0; i < picked.axes[0].size; ++i)
      shown.positions.push_back(labelOfPosition(label, picked.byteOffset + picked.axes[0].offsetOf(i)));
  }
  labels.held = join(held, ", ");
  return labels;
}

}  // namespace tdscope
