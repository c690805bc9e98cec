#include "core/formats/layouts/store_steps.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "core/base/error.h"

namespace tdscope {
namespace {

using Counts = std::initializer_list<std::pair<const char*, Json>>;

/// The entries that pass, with no batch size, since some are about to change their length.
TensorDict entriesOfStored(const Node& dict, FunctionRef<bool(const Entry&)> passes) {
  TensorDict kept(DictTraits{.attributes = dict.attributes()});
  for (const Entry& entry : dict.as<TensorDict>()->entries()) {
    if (passes(entry)) kept.adopt(entry.name, entry.node);
  }
  return kept;
}

TensorDict allOfStored(const Node& dict) {
  return entriesOfStored(dict, [](const Entry&) { return true; });
}

/// `stored`, with the entries of `steps` in place of its own at any depth.
TensorDict overlaid(const Node& stored, const TensorDict& steps) {
  TensorDict result = stored.as<TensorDict>()->isStack() ? TensorDict() : allOfStored(stored);
  for (const auto& [name, node] : steps.entries()) {
    const Node* before = result.child(name);
    if (before == nullptr) {
      result.adopt(name, node);
    } else if (before->kind() == NodeKind::Dict && node.kind() == NodeKind::Dict) {
      result.adopt(name, overlaid(*before, *node.as<TensorDict>()));
    } else {
      result.adopt(name, before->holding(node));
    }
  }
  return result;
}

TensorDict replacedAt(const Node& root, std::span<const std::string> key, const Node& node) {
  if (key.empty()) return *node.as<TensorDict>();
  TensorDict result = allOfStored(root);
  result.adopt(key[0], key.size() == 1 ? node : replacedAt(root.at({key[0]}), key.subspan(1), node));
  return result;
}

/// Corrects each of the counts that the dict has, be it an attribute or an entry.
TensorDict withCounts(TensorDict dict, Counts counts) {
  Json::Object attributes;
  for (const auto& [name, count] : counts) {
    if (dict.traits().attributes && dict.traits().attributes->find(name) != nullptr)
      attributes.emplace_back(name, count);
    if (dict.child(name) != nullptr) dict.adopt(name, Value(count));
  }
  return *Node(dict).withAttributes(attributesFrom(std::move(attributes))).as<TensorDict>();
}

Tensor listOfIntegers(const std::vector<std::int64_t>& integers) {
  return Tensor::copyOf(std::as_bytes(std::span(integers)), DType::Int64, {std::ssize(integers)});
}

/// The dict that holds the groups, with none of them.
TensorDict withoutGroups(const KeptSteps& kept) {
  if (kept.groups.size() != kept.ends.size() ||
      std::set(kept.groups.begin(), kept.groups.end()).size() < kept.ends.size())
    throw Error(ErrorKind::Refused, "the episodes are not the source's own groups, so they can only be a checkpoint");
  const auto prefix = beforeNumber(kept.layout.groupNames->front());
  return entriesOfStored(kept.stored().at(kept.layout.home),
                         [&](const Entry& entry) { return beforeNumber(entry.name) != prefix; });
}

}  // namespace

TensorDict storeArrays(const KeptSteps& kept) {
  return replacedAt(kept.stored(), kept.layout.home, overlaid(kept.stored().at(kept.layout.home), kept.steps));
}

TensorDict storeWithEnds(const KeptSteps& kept) {
  return replacedAt(storeArrays(kept), Key{"meta", "episode_ends"}, listOfIntegers(kept.ends));
}

TensorDict storeTianshou(const KeptSteps& kept) {
  const std::set<std::string> ofVectorBuffers{"buffers", "_offset", "_extend_offset", "_lengths"};
  TensorDict all =
      entriesOfStored(storeArrays(kept), [&](const Entry& entry) { return !ofVectorBuffers.contains(entry.name); });
  const std::int64_t rows = kept.ends.back();
  if (const Node* newest = all.child("last_index"))
    all.adopt("last_index", newest->holding(listOfIntegers({rows - 1})));
  if (const Node* indices = all.child("_indices")) {
    std::vector<std::int64_t> each(static_cast<std::size_t>(rows));
    std::iota(each.begin(), each.end(), 0);
    all.adopt("_indices", indices->holding(listOfIntegers(each)));
  }
  return withCounts(
      all,
      {{"_size", rows}, {"maxsize", rows}, {"_index", 0}, {"_insertion_idx", 0}, {"_ep_start_idx", 0}, {"_ep_len", 0}});
}

TensorDict storeStableBaselines(const KeptSteps& kept) {
  const TensorDict oneEnvironment = kept.steps[{Slice{}, NewAxis{}}];
  return withCounts(overlaid(kept.stored(), oneEnvironment),
                    {{"pos", 0}, {"full", true}, {"buffer_size", kept.ends.back()}, {"n_envs", 1}});
}

TensorDict storeGroups(const KeptSteps& kept) {
  const Node& before = kept.stored().at(kept.layout.home);
  TensorDict parent = withoutGroups(kept);
  for (std::int64_t number = 0; const std::string& name : kept.groups) {
    parent.adopt(std::string(beforeNumber(name).value_or("")) + std::to_string(number),
                 withCounts(*before.at({name}).as<TensorDict>(), {{"id", number}}));
    ++number;
  }
  return replacedAt(kept.stored(), kept.layout.home,
                    withCounts(parent, {{"total_episodes", std::ssize(kept.ends)}, {"total_steps", kept.ends.back()}}));
}

TensorDict storeNumberedArrays(const KeptSteps& kept) {
  (void)withoutGroups(kept);
  TensorDict all = entriesOfStored(kept.stored(), [](const Entry& entry) { return !beforeNumber(entry.name); });
  for (std::size_t number = 0; number < kept.groups.size(); ++number) {
    for (const std::string column : {"observations_", "actions_", "rewards_", "terminated_"}) {
      const auto keep = [&](const std::string& suffix) {
        const Node* array = kept.stored().find({column + kept.groups[number] + suffix});
        if (array != nullptr) all.adopt(column + std::to_string(number) + suffix, *array);
        return array != nullptr;
      };
      keep("");
      for (int part = 0; keep("_" + std::to_string(part));) ++part;
    }
  }
  return withCounts(all, {{"num_episodes", std::ssize(kept.ends)}});
}

TensorDict storeRobomimic(const KeptSteps& kept) {
  TensorDict demos = withoutGroups(kept);
  for (const std::string& name : kept.groups) demos.adopt(name, kept.stored().at({"data", name}));
  TensorDict all = replacedAt(kept.stored(), kept.layout.home,
                              withCounts(demos, {{"total", kept.ends.back()}, {"num_demos", std::ssize(kept.ends)}}));
  const Node* masks = all.child("mask");
  if (masks == nullptr || masks->as<TensorDict>() == nullptr) return all;
  TensorDict lists = allOfStored(*masks);
  for (const auto& [name, list] : masks->as<TensorDict>()->entries()) {
    const auto* listed = list.as<Value>() != nullptr ? list.as<Value>()->json->as<Json::Array>() : nullptr;
    if (listed == nullptr) continue;
    Json::Array still = *listed;
    std::erase_if(still, [&](const Json& demo) {
      return demo.as<std::string>() == nullptr || demos.child(*demo.as<std::string>()) == nullptr;
    });
    lists.adopt(name, Value(std::move(still)));
  }
  all.adopt("mask", lists);
  return all;
}

}  // namespace tdscope
