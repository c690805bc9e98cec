// Episodes that are stored as separate groups, or as the members of a stack, as one timeline.

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <set>

#include "core/base/text.h"
#include "core/dict/walk.h"
#include "core/formats/layouts/timeline.h"
#include "core/formats/metadata.h"
#include "core/tensor/derived.h"
#include "core/tensor/reshape.h"

namespace tdscope {
namespace {

constexpr const char* kJoinedNote = "joined from its episodes when read";

std::optional<std::int64_t> stepsInGroup(const Node& group) {
  for (const Key& key : eachKeyOf(group, "rewards reward rew next/reward next/done actions action act")) {
    const std::vector<Leaf> leaves = leavesOf(group.at(key));
    if (!leaves.empty() && leaves[0].values.rank() > 0) return leaves[0].values.size(0);
  }
  return std::nullopt;
}

/// One entry of every group, for each step and, if it has a row to spare, for what followed each step.
struct JoinedEntry {
  std::optional<Node> now;
  std::optional<Node> next;
};

class GroupJoiner {
 public:
  using Parts = std::vector<const Node*>;

  GroupJoiner(const std::vector<StepGroup>& groups, std::vector<Key>& leftovers)
      : m_groups(groups), m_leftovers(leftovers) {
    for (const StepGroup& group : groups) m_total = saturatingAdd(m_total, group.length);
  }

  /// `at` is how a message names the dicts. At the top, what followed is an entry beside the others.
  JoinedEntry joinDicts(const Parts& dicts, const Key& at, bool isTop) {
    TensorDict now(DictTraits{{m_total}});
    TensorDict next(DictTraits{{m_total}});
    for (const std::string& name : namesIn(dicts)) {
      Parts parts;
      for (const Node* dict : dicts) parts.push_back(dict->as<TensorDict>()->child(name));
      const JoinedEntry joined = join(parts, childKey(at, name));
      if (!joined.now) m_leftovers.push_back(childKey(at, name));
      if (joined.now) now.adopt(name, parts[0]->holding(*joined.now));
      if (joined.next) (isTop ? now : next).adopt(isTop ? "next_" + name : name, parts[0]->holding(*joined.next));
    }
    if (isTop) addShortAttributes(dicts, now);
    return {now, next.entries().empty() ? std::nullopt : std::optional<Node>(next)};
  }

 private:
  static std::vector<std::string> namesIn(const Parts& dicts) {
    std::vector<std::string> names;
    std::set<std::string_view> seen;
    for (const Node* dict : dicts) {
      for (const Entry& entry : dict->as<TensorDict>()->entries()) {
        if (seen.insert(entry.name).second) names.push_back(entry.name);
      }
    }
    return names;
  }

  JoinedEntry join(const Parts& parts, const Key& at) {
    if (std::ranges::count(parts, nullptr) > 0) return {};
    for (const Node* part : parts) {
      if (part->as<Damaged>() != nullptr) return {*part};
    }
    if (!std::ranges::all_of(parts, [&](const Node* part) { return part->kind() == parts[0]->kind(); })) return {};
    switch (parts[0]->kind()) {
      case NodeKind::Dict: return joinDicts(parts, at, false);
      case NodeKind::Tensor: return joinTensors(parts);
      case NodeKind::Jagged: return {joinJagged(parts)};
      case NodeKind::Value: {
        std::vector<const Json*> values;
        for (const Node* part : parts) values.push_back(part->as<Value>()->json.get());
        return {joinValues(values)};
      }
      default: return {};
    }
  }

  [[nodiscard]] JoinedEntry joinTensors(const Parts& parts) const {
    const Tensor& first = *parts[0]->as<Tensor>();
    const Shape row = first.rank() == 0 ? Shape() : withLeading(first.shape(), 1, {});
    const std::int64_t spare = first.rank() == 0 ? 0 : first.size(0) - m_groups[0].length;
    if (spare != 0 && spare != 1) return {};
    std::vector<Tensor> tensors;
    DType dtype = first.dtype();
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const Tensor& part = *parts[i]->as<Tensor>();
      const Shape wanted = withLeading(row, 0, {m_groups[i].length + spare});
      if (part.rank() != first.rank() || (part.rank() > 0 && part.shape() != wanted)) return {};
      tensors.push_back(broadcastTo(part, wanted));
      // An episode whose rewards are all whole numbers is often stored as integers.
      if (part.dtype() != dtype) dtype = DType::Float64;
    }
    const auto from = [&](std::int64_t start) -> Node {
      std::vector<Tensor> pieces;
      for (std::size_t i = 0; i < tensors.size(); ++i)
        pieces.push_back(castLazily(tensors[i][{Slice{start, start + m_groups[i].length}}], dtype));
      return reshaped(concatenated(std::move(pieces), dtype, kJoinedNote), withLeading(row, 0, {m_total}));
    };
    return {from(0), spare == 1 ? std::optional(from(1)) : std::nullopt};
  }

  [[nodiscard]] std::optional<Node> joinJagged(const Parts& parts) const {
    const Jagged& first = *parts[0]->as<Jagged>();
    std::vector<Tensor> values;
    std::vector<std::int64_t> sizes;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const Jagged& part = *parts[i]->as<Jagged>();
      if (part.count() != m_groups[i].length || part.componentRank() != first.componentRank() ||
          part.values().dtype() != first.values().dtype())
        return std::nullopt;
      values.push_back(part.values());
      sizes.insert(sizes.end(), part.sizes().begin(), part.sizes().end());
    }
    return Jagged(concatenated(std::move(values), first.values().dtype(), kJoinedNote), first.componentRank(),
                  std::move(sizes));
  }

  /// Lists with an item for each step are joined. A short text, such as an instruction, is repeated for each step.
  [[nodiscard]] std::optional<Node> joinValues(const std::vector<const Json*>& values) const {
    constexpr std::size_t kLongestRepeatedText = 1000;
    constexpr std::size_t kMostRepeatedBytes = kGiB;
    Json::Array rows;
    std::size_t repeatedBytes = 0;
    for (std::size_t i = 0; i < values.size() && m_total <= Json::kMaxValues; ++i) {
      const auto length = static_cast<std::size_t>(m_groups[i].length);
      const auto* list = values[i]->as<Json::Array>();
      const auto* text = values[i]->as<std::string>();
      if (text != nullptr) repeatedBytes += text->size() * length;
      if (list != nullptr && list->size() == length) {
        rows.insert(rows.end(), list->begin(), list->end());
      } else if (text != nullptr && text->size() <= kLongestRepeatedText && repeatedBytes <= kMostRepeatedBytes) {
        rows.insert(rows.end(), length, *values[i]);
      } else {
        break;
      }
    }
    if (std::ssize(rows) == m_total) return Value(std::move(rows), DataRole::PerRow);
    const std::string first = values[0]->dump();
    const auto isSame = [&](const Json* value) { return value->dump() == first; };
    return std::ranges::all_of(values, isSame) ? std::optional<Node>(Value(*values[0])) : std::nullopt;
  }

  /// Robot datasets keep the instruction among an episode's attributes.
  void addShortAttributes(const Parts& dicts, TensorDict& steps) const {
    if (!dicts[0]->attributes()) return;
    for (const auto& [name, value] : *dicts[0]->attributes()->as<Json::Object>()) {
      if (value.as<std::string>() == nullptr || steps.child(name) != nullptr) continue;
      std::vector<const Json*> values;
      for (const Node* dict : dicts) values.push_back(dict->attributes() ? dict->attributes()->find(name) : nullptr);
      const auto joined = std::ranges::count(values, nullptr) == 0 ? joinValues(values) : std::nullopt;
      if (joined && joined->as<Value>()->role == DataRole::PerRow) steps.adopt(name, *joined);
    }
  }

  const std::vector<StepGroup>& m_groups;
  std::vector<Key>& m_leftovers;
  std::int64_t m_total = 0;
};

/// `agent_0` and `agent_1` have actions and rewards too, but do not follow each other.
bool soundsLikeEpisodes(std::string_view prefix) {
  std::string word(prefix);
  std::ranges::transform(word, word.begin(),
                         [](unsigned char letter) { return static_cast<char>(std::tolower(letter)); });
  return word.empty() || std::ranges::any_of(std::array{"ep", "traj", "demo", "rollout", "run", "seq", "path", "trial"},
                                             [&](const char* start) { return word.starts_with(start); });
}

std::string_view commonestPrefix(const TensorDict& parent) {
  std::map<std::string_view, std::size_t> counts;
  for (const Entry& entry : parent.entries()) {
    if (const auto prefix = beforeNumber(entry.name);
        prefix && soundsLikeEpisodes(*prefix) && entry.node.as<TensorDict>() != nullptr)
      ++counts[*prefix];
  }
  const auto most = std::ranges::max_element(counts, {}, [](const auto& each) { return each.second; });
  return most != counts.end() ? most->first : "";
}

}  // namespace

std::optional<std::string_view> beforeNumber(std::string_view name) {
  const std::size_t length = name.find_last_not_of("0123456789") + 1;  // npos wraps to 0
  return length < name.size() ? std::optional(name.substr(0, length)) : std::nullopt;
}

std::vector<StepGroup> numberedGroups(const Node& parent, std::optional<std::string_view> prefix) {
  const auto* dict = parent.as<TensorDict>();
  if (dict == nullptr || dict->traits().stackDim.value_or(0) != 0) return {};
  if (!prefix) prefix = commonestPrefix(*dict);
  std::vector<StepGroup> groups;
  for (const auto& [name, node] : dict->entries()) {
    const auto* group = node.as<TensorDict>();
    if (group == nullptr || group->isStack() || beforeNumber(name) != prefix) continue;
    if (dict->isStack() && group->batchSize().empty()) return {};  // each member is one step
    if (const auto length = stepsInGroup(node); length > 0) groups.push_back({name, *group, *length});
  }
  std::ranges::stable_sort(groups, isBeforeByNumbers, &StepGroup::name);
  return groups;
}

Timeline joinGroups(const Node& root, const Key& home, const std::vector<StepGroup>& groups,
                    const std::string& idName) {
  std::vector<Node> held;
  std::vector<std::int64_t> ends;
  std::vector<std::string> names;
  for (const StepGroup& group : groups) {
    held.emplace_back(group.steps);
    ends.push_back(saturatingAdd(ends.empty() ? 0 : ends.back(), group.length));
    names.push_back(group.name);
  }
  GroupJoiner::Parts parts;
  for (const Node& node : held) parts.push_back(&node);

  // No entry has so many rows, so this finds only the text beside the groups, and lists all else.
  Timeline timeline = gatherSteps(root, home, {kMaxTensorBytes});
  const std::set<std::string> taken(names.begin(), names.end());
  std::erase_if(timeline.leftovers, [&](const Key& key) { return taken.contains(key.back()); });
  const JoinedEntry joined = GroupJoiner(groups, timeline.leftovers).joinDicts(parts, childKey(home, "*"), true);
  TensorDict steps = *joined.now->as<TensorDict>();
  for (const auto& [name, node] : timeline.steps.entries()) {
    if (steps.child(name) == nullptr) steps.adopt(name, node);
  }
  timeline.steps = steps.withTraits({.batchSize = steps.batchSize(), .attributes = timeline.steps.traits().attributes});
  timeline.groupNames = std::move(names);
  addRunNumbers(timeline, std::move(ends), idName);
  return timeline;
}

}  // namespace tdscope
