#include "core/episodes/layouts/store_steps.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>
#include <set>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/dict/node_index.h"
#include "core/formats/fitting.h"
#include "core/formats/metadata.h"
#include "core/io/file_tree.h"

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
  const Node* inner = result.child(key[0]);
  result.adopt(key[0],
               key.size() == 1 ? node : replacedAt(inner != nullptr ? *inner : TensorDict(), key.subspan(1), node));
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

/// The dict that holds the groups, with none of them.
TensorDict withoutGroups(const KeptSteps& kept) {
  if (kept.groups.size() != kept.ends.size())
    throw Error(ErrorKind::Refused, "the episodes are not the source's own groups, so they can only be a checkpoint");
  const std::vector<std::string>& names = *kept.layout().groupNames;
  const std::set<std::string_view> groups(names.begin(), names.end());
  const auto prefix = beforeNumber(names.front());
  return entriesOfStored(kept.stored().at(kept.layout().home), [&](const Entry& entry) {
    return !groups.contains(entry.name) && (!prefix || beforeNumber(entry.name) != prefix);
  });
}

/// Those that the steps have and the stored tree lacks.
std::vector<Key> derivedKeysOf(const KeptSteps& kept) {
  std::vector<Key> keys;
  for (const std::string& definition : kept.timeline.options.derived) {
    const Key key = keyOfDefinition(definition);
    if (kept.stored().find(key) == nullptr && kept.steps.contains(key)) keys.push_back(key);
  }
  return keys;
}

Node derivedPart(const KeptSteps& kept, const Key& key, std::size_t episode) {
  return indexNode(kept.steps.get(key), {kept.rowsOf(episode)});
}

TensorDict groupOfEpisode(const KeptSteps& kept, std::size_t episode) {
  TensorDict group = *kept.stored().at(childKey(kept.layout().home, kept.groups[episode])).as<TensorDict>();
  for (const Key& key : derivedKeysOf(kept)) group = replacedAt(group, key, derivedPart(kept, key, episode));
  return group;
}

bool areInStoredOrder(const KeptSteps& kept) {
  return std::ranges::adjacent_find(kept.episodes, std::greater_equal(), &Episode::first) == kept.episodes.end();
}

/// Minari lists a dataset only if its id is its path below the folder of all datasets.
std::optional<std::string> minariIdAt(const std::string& destination) {
  const char* chosen = std::getenv("MINARI_DATASETS_PATH");
  const std::string top =
      resolvedPath(chosen != nullptr && *chosen != '\0' ? chosen : withHomeExpanded("~/.minari/datasets"));
  const std::string path = resolvedPath(destination);
  std::string id = path.starts_with(top + "/") ? path.substr(top.size() + 1) : fileName(path);
  const std::size_t version = id.rfind("-v");
  const bool isId = version != std::string::npos && beforeNumber(id) == id.substr(0, version + 2) &&
                    std::ranges::all_of(id, [](unsigned char each) {
                      return std::isalnum(each) != 0 || each == '-' || each == '_' || each == '/';
                    });
  return isId ? std::optional(std::move(id)) : std::nullopt;
}

}  // namespace

TensorDict storeArrays(const KeptSteps& kept) {
  return replacedAt(kept.stored(), kept.layout().home, overlaid(kept.stored().at(kept.layout().home), kept.steps));
}

TensorDict storeWithEnds(const KeptSteps& kept) {
  // What else `meta` has for each episode goes with its episode.
  const Node& meta = kept.stored().at({"meta"});
  const Shape count{meta.at({"episode_ends"}).as<Tensor>()->elementCount()};
  RowPick episodes(count);
  for (const Episode& episode : kept.episodes) {
    if (kept.all.idKey() == kept.layout().madeId) episodes.add(static_cast<std::int64_t>(episode.idBits.value()), 1);
  }
  TensorDict own = allOfStored(meta);
  for (const auto& [name, node] : meta.as<TensorDict>()->entries()) {
    const Node rows = withRows(node, count);
    if (episodes.count() > 0 && startsWithRows(rows, count)) own.adopt(name, episodes.of(rows));
  }
  own.adopt("episode_ends", listOfIntegers(kept.ends));
  return replacedAt(storeArrays(kept), Key{"meta"}, own);
}

TensorDict storeStableBaselines(const KeptSteps& kept) {
  const TensorDict oneEnvironment = kept.steps[{Slice{}, NewAxis{}}];
  return withCounts(overlaid(kept.stored(), oneEnvironment),
                    {{"pos", 0}, {"full", true}, {"buffer_size", kept.ends.back()}, {"n_envs", 1}});
}

TensorDict storeGroups(const KeptSteps& kept) {
  TensorDict parent = withoutGroups(kept);
  // Names that start with their time, as many recorders give, have other numbers at their ends.
  const auto prefix = beforeNumber(kept.layout().groupNames->front());
  const bool areNumbered = std::ranges::all_of(
      *kept.layout().groupNames, [&](const std::string& name) { return prefix && beforeNumber(name) == prefix; });
  const bool keepsNames = !areNumbered && areInStoredOrder(kept);
  for (std::size_t i = 0; i < kept.groups.size(); ++i) {
    const std::string numbered = std::string(areNumbered ? *prefix : "episode_") + std::to_string(i);
    parent.adopt(keepsNames ? kept.groups[i] : numbered, withCounts(groupOfEpisode(kept, i), {{"id", i}}));
  }
  return replacedAt(kept.stored(), kept.layout().home,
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
    for (const Key& key : derivedKeysOf(kept))
      all.adopt(join(key, "_") + "_" + std::to_string(number), derivedPart(kept, key, number));
  }
  return withCounts(all, {{"num_episodes", std::ssize(kept.ends)}});
}

TensorDict storeRobomimic(const KeptSteps& kept) {
  TensorDict demos = withoutGroups(kept);
  const bool keepsNames = areInStoredOrder(kept);
  std::multimap<std::string, std::string> newNames;
  for (std::size_t i = 0; i < kept.groups.size(); ++i) {
    const std::string name = keepsNames ? kept.groups[i] : "demo_" + std::to_string(i);
    newNames.emplace(kept.groups[i], name);
    demos.adopt(name, groupOfEpisode(kept, i));
  }
  TensorDict all = replacedAt(kept.stored(), kept.layout().home,
                              withCounts(demos, {{"total", kept.ends.back()}, {"num_demos", std::ssize(kept.ends)}}));
  const Node* masks = all.child("mask");
  if (masks == nullptr || masks->as<TensorDict>() == nullptr) return all;
  TensorDict lists = allOfStored(*masks);
  for (const auto& [name, list] : masks->as<TensorDict>()->entries()) {
    const auto* listed = list.as<Value>() != nullptr ? list.as<Value>()->json->as<Json::Array>() : nullptr;
    if (listed == nullptr) continue;
    Json::Array still;
    for (const Json& demo : *listed) {
      const auto [first, end] = newNames.equal_range(demo.as<std::string>() != nullptr ? *demo.as<std::string>() : "");
      for (auto each = first; each != end; ++each) still.emplace_back(each->second);
    }
    lists.adopt(name, Value(std::move(still)));
  }
  all.adopt("mask", lists);
  return all;
}

Content filesOfMinari(const KeptSteps& kept, const TensorDict& stored) {
  Content folder{replacedAt(TensorDict(), Key{"data", "main_data.hdf5"}, stored)};
  const std::string& path = kept.source().path;
  const std::string metadataFile(kMinariMetadataFile);
  const DiskTree beside(path.empty() ? "/" : parentPath(path));
  if (path.empty() || !beside.has(metadataFile)) return folder;  // before Minari 0.5, its attributes held all

  constexpr double kBytesInTenthOfMegabyte = 1e5;
  Json::Object corrected{
      {"total_episodes", std::ssize(kept.ends)},
      {"total_steps", kept.ends.back()},
      {"dataset_size", std::round(static_cast<double>(totalsOf(stored).bytes) / kBytesInTenthOfMegabyte) / 10}};
  if (const auto id = minariIdAt(kept.destination)) corrected.emplace_back("dataset_id", *id);
  const Attributes metadata = joinedAttributes(std::make_shared<const Json>(beside.readObject(metadataFile)),
                                               attributesFrom(std::move(corrected)));
  folder.companions.push_back({"data/" + metadataFile, tensorOfJson(*metadata)});
  return folder;
}

Content filesOfEpisodes(const KeptSteps& kept, const TensorDict& stored) {
  Content folder;
  for (const auto& [name, node] : stored.entries()) {
    node.throwIfDamaged();
    folder.dict.adopt(name + kept.source().episodeFileSuffix, node);
  }
  return folder;
}

}  // namespace tdscope
