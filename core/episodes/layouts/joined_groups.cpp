// Episodes that are stored as separate groups, or as the members of a stack, as one timeline.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <set>

#include "core/base/text.h"
#include "core/dict/node_index.h"
#include "core/dict/walk.h"
#include "core/episodes/layouts/timeline.h"
#include "core/tensor/reshape.h"
#include "core/tensor/sources/derived.h"

namespace tdscope {
namespace {

constexpr const char* kJoinedNote = "joined from its episodes when read";

/// Without these the steps mean nothing, so one that does not fit its episode is damage, and not merely left out.
bool isPartOfEveryStep(const std::string& name) {
  return std::ranges::any_of(std::array{"obs", "next_obs", "act", "rew", "termina", "truncat", "done"},
                             [&](const char* start) { return name.starts_with(start); });
}

/// One such value for a whole episode says how its last step ended.
bool isEndFlag(const std::string& name) { return name == "terminated" || name == "truncated" || name == "done"; }

/// One entry of every group, for each step and, if it has a row to spare, for what followed each step.
struct JoinedEntry {
  std::optional<Node> now;
  std::optional<Node> next;
};

class GroupJoiner {
 public:
  using Parts = std::vector<const Node*>;

  GroupJoiner(const std::vector<StepGroup>& groups, std::size_t depth, std::vector<Key>& leftovers)
      : m_groups(groups), m_depth(depth), m_leftovers(leftovers) {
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
    const auto areAll = [&](NodeKind kind) {
      return std::ranges::all_of(parts, [&](const Node* part) { return part->kind() == kind; });
    };
    if (areAll(NodeKind::Dict)) return joinDicts(parts, at, false);
    if (areAll(NodeKind::Value)) {
      std::vector<const Json*> values;
      for (const Node* part : parts) values.push_back(part->as<Value>()->json.get());
      if (auto own = joinValues(values, 0, 0); own && own->as<Value>()->role == DataRole::PerRow) return {own};
      if (auto now = joinValues(values, 1, 0); now && now->as<Value>()->role == DataRole::PerRow)
        return {now, joinValues(values, 1, 1)};
      return {joinValues(values, 0, 0)};
    }
    if (std::ranges::any_of(parts, [](const Node* part) { return part->values() == nullptr; })) return {};
    if (areAll(NodeKind::Tensor) && std::ranges::all_of(parts, [](const Node* part) { return part->shape()->empty(); }))
      return {joinScalars(parts, isEndFlag(at.back()))};
    const std::int64_t spare = commonestSpare(parts);
    const bool isJagged = !areAll(NodeKind::Tensor) || holdsBytesOfOtherLengths(parts);
    const std::size_t model =
        static_cast<std::size_t>(std::ranges::count_if(
            parts, [&](const Node* part) { return rowShapeOf(*part) == rowShapeOf(*parts[0]); })) *
                    2 >=
                parts.size()
            ? 0
            : parts.size() - 1;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const Shape wanted = withLeading(rowShapeOf(*parts[isJagged ? i : model]), 0, {m_groups[i].length + spare});
      if (*parts[i]->shape() == wanted) continue;
      if (!isPartOfEveryStep(at[m_depth])) return {};
      Key key = at;
      key[m_depth - 1] = m_groups[i].name;
      return {Damaged{fmt::format("{} has the shape {}, but its episode has {}, for which the others would have {}",
                                  formatKey(key), formatShape(*parts[i]->shape()),
                                  formatCount(m_groups[i].length, "step", "steps"), formatShape(wanted))}};
    }
    const auto from = [&](std::int64_t start) {
      return isJagged ? joinJagged(parts, start) : joinTensors(parts, start);
    };
    return {from(0), spare == 1 ? from(1) : std::nullopt};
  }

  static Shape rowShapeOf(const Node& leaf) {
    return leaf.shape()->empty() ? Shape() : withLeading(*leaf.shape(), 1, {});
  }

  /// 1 if most of them have a row more than their episode has steps, as observations may; else 0.
  [[nodiscard]] std::int64_t commonestSpare(const Parts& parts) const {
    std::int64_t lean = 0;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const Shape shape = *parts[i]->shape();
      if (!shape.empty()) lean += shape[0] == m_groups[i].length + 1 ? 1 : (shape[0] == m_groups[i].length ? -1 : 0);
    }
    return lean > 0 ? 1 : 0;
  }

  /// Minari stores an episode's JPEGs as a matrix if they happen to be of one length.
  static bool holdsBytesOfOtherLengths(const Parts& parts) {
    return std::ranges::all_of(parts,
                               [](const Node* part) {
                                 return part->values()->dtype() == DType::UInt8 && part->values()->rank() == 2;
                               }) &&
           std::ranges::any_of(parts, [&](const Node* part) { return rowShapeOf(*part) != rowShapeOf(*parts[0]); });
  }

  /// An episode whose rewards are all whole numbers is often stored as integers.
  static DType commonTypeOf(const Parts& parts) {
    const DType first = parts[0]->values()->dtype();
    return std::ranges::all_of(parts, [&](const Node* part) { return part->values()->dtype() == first; })
               ? first
               : DType::Float64;
  }

  [[nodiscard]] Node joinScalars(const Parts& parts, bool isOfLastStep) const {
    const DType dtype = commonTypeOf(parts);
    std::vector<Tensor> pieces;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      if (isOfLastStep) pieces.push_back(zeroBytesTensor(dtype, {m_groups[i].length - 1}));
      pieces.push_back(castLazily(broadcastTo(*parts[i]->values(), {isOfLastStep ? 1 : m_groups[i].length}), dtype));
    }
    return concatenated(std::move(pieces), dtype, kJoinedNote);
  }

  /// Each episode's steps, from its row `start` on.
  [[nodiscard]] std::optional<Node> joinTensors(const Parts& parts, std::int64_t start) const {
    const DType dtype = commonTypeOf(parts);
    std::vector<Tensor> pieces;
    for (std::size_t i = 0; i < parts.size(); ++i)
      pieces.push_back(castLazily((*parts[i]->values())[{Slice{start, start + m_groups[i].length}}], dtype));
    return reshaped(concatenated(std::move(pieces), dtype, kJoinedNote),
                    withLeading(rowShapeOf(*parts[0]), 0, {m_total}));
  }

  [[nodiscard]] std::optional<Node> joinJagged(const Parts& parts, std::int64_t start) const {
    const DType dtype = parts[0]->values()->dtype();
    std::optional<std::size_t> rank;
    std::vector<Tensor> values;
    std::vector<std::int64_t> sizes;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const Node part = indexNode(*parts[i], {Slice{start, start + m_groups[i].length}});
      const auto* jagged = part.as<Jagged>();
      const Shape row = rowShapeOf(part);
      const std::size_t ownRank = jagged != nullptr ? jagged->componentRank() : row.size();
      if (part.values()->dtype() != dtype || std::exchange(rank, ownRank).value_or(ownRank) != ownRank)
        return std::nullopt;
      values.push_back(*part.values());
      if (jagged != nullptr) sizes.insert(sizes.end(), jagged->sizes().begin(), jagged->sizes().end());
      for (std::int64_t step = 0; jagged == nullptr && step < m_groups[i].length; ++step)
        sizes.insert(sizes.end(), row.begin(), row.end());
    }
    return Jagged(concatenated(std::move(values), dtype, kJoinedNote), *rank, std::move(sizes));
  }

  /// Lists with an item for each step are joined. A short text, such as an instruction, is repeated for each step.
  /// The lists have `spare` items more, and are taken from `start` on.
  [[nodiscard]] std::optional<Node> joinValues(const std::vector<const Json*>& values, std::size_t spare,
                                               std::ptrdiff_t start) const {
    constexpr std::size_t kLongestRepeatedText = 1000;
    constexpr std::size_t kMostRepeatedBytes = kGiB;
    Json::Array rows;
    std::size_t repeatedBytes = 0;
    for (std::size_t i = 0; i < values.size() && m_total <= Json::kMaxValues; ++i) {
      const auto length = static_cast<std::size_t>(m_groups[i].length);
      const auto* list = values[i]->as<Json::Array>();
      const auto* text = values[i]->as<std::string>();
      if (text != nullptr) repeatedBytes += text->size() * length;
      if (list != nullptr && list->size() == length + spare) {
        rows.insert(rows.end(), list->begin() + start, list->begin() + start + m_groups[i].length);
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
      const auto joined = std::ranges::count(values, nullptr) == 0 ? joinValues(values, 0, 0) : std::nullopt;
      if (joined && joined->as<Value>()->role == DataRole::PerRow) steps.adopt(name, *joined);
    }
  }

  const std::vector<StepGroup>& m_groups;
  std::size_t m_depth;  // of a group's own entries in a key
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
  const JoinedEntry joined =
      GroupJoiner(groups, home.size() + 1, timeline.leftovers).joinDicts(parts, childKey(home, "*"), true);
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
