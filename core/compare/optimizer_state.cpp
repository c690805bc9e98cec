#include "core/compare/optimizer_state.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/dict/walk.h"

namespace tdscope {
namespace {

/// A list, which a reader has made either a dict or one value.
std::vector<Json> itemsOfList(const Node* list) {
  std::vector<Json> items;
  if (list == nullptr) return items;
  if (const auto* value = list->as<Value>(); value != nullptr && value->json->as<Json::Array>() != nullptr)
    return *value->json->as<Json::Array>();
  for (const Entry& entry : list->as<TensorDict>() != nullptr ? list->as<TensorDict>()->entries() : std::span<Entry>())
    items.push_back(entry.node.as<Value>() != nullptr ? *entry.node.as<Value>()->json : Json());
  return items;
}

bool isOptimizer(const Node& node) {
  const auto isDict = [&](const char* name) {
    const Node* child = node.find({name});
    return child != nullptr && child->as<TensorDict>() != nullptr;
  };
  return isDict("state") && isDict("param_groups");
}

struct UnnamedState {
  Key key;
  std::string group;
};
using UnnamedByShape = std::map<Shape, std::vector<UnnamedState>>;

/// Names the states that the optimizer does, and returns the others, in its order.
UnnamedByShape nameRecordedStates(const Node& optimizer, const Key& key, std::map<Key, OwningParameter>& found) {
  UnnamedByShape unnamed;
  for (const auto& [group, settings] : optimizer.at({"param_groups"}).as<TensorDict>()->entries()) {
    const std::vector<Json> numbers = itemsOfList(settings.find({"params"}));
    const std::vector<Json> names = itemsOfList(settings.find({"param_names"}));
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      const Key own{"state", numbers[i].dump()};
      const Node* state = optimizer.find(own);
      const std::vector<Leaf> leaves = state != nullptr ? leavesOf(*state) : std::vector<Leaf>();
      if (leaves.empty()) continue;
      if (i < names.size() && names[i].as<std::string>() != nullptr) {
        found[joinKeys(key, own)] = {*names[i].as<std::string>()};
        continue;
      }
      const auto sizeOf = [](const Leaf& leaf) { return std::pair(leaf.values.elementCount(), leaf.values.rank()); };
      unnamed[std::ranges::max(leaves, {}, sizeOf).values.shape()].push_back({joinKeys(key, own), group});
    }
  }
  return unnamed;
}

bool mayBeParameter(const Leaf& leaf, const std::vector<Key>& optimizers) {
  const std::string& name = leaf.key.back();
  return !isIntegral(leaf.values.dtype()) && !name.ends_with("running_mean") && !name.ends_with("running_var") &&
         std::ranges::none_of(optimizers, [&](const Key& optimizer) { return isWithin(leaf.key, optimizer); });
}

}  // namespace

std::vector<Key> optimizersIn(const Node& root) {
  std::vector<Key> optimizers;
  forEachNode(root, {}, [&](const Key& key, const Node& node) {
    if (node.as<TensorDict>() != nullptr && isOptimizer(node)) optimizers.push_back(key);
  });
  return optimizers;
}

std::map<Key, OwningParameter> parametersOfOptimizers(const Node& root) {
  const std::vector<Key> optimizers = optimizersIn(root);
  std::map<Key, OwningParameter> found;
  if (optimizers.empty()) return found;
  std::map<Shape, std::vector<Key>> parameters;
  for (const Leaf& leaf : leavesOf(root)) {
    if (mayBeParameter(leaf, optimizers)) parameters[leaf.values.shape()].push_back(leaf.key);
  }
  for (const Key& optimizer : optimizers) {
    for (const auto& [shape, states] : nameRecordedStates(root.at(optimizer), optimizer, found)) {
      const std::vector<Key>& candidates = parameters[shape];
      // Only within a group is the order the model's.
      if (candidates.size() != states.size() || states.front().group != states.back().group) continue;
      for (std::size_t i = 0; i < states.size(); ++i) found[states[i].key] = {join(candidates[i], "/"), true};
    }
  }
  return found;
}

}  // namespace tdscope
