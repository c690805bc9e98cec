#include "core/episodes/layouts/torchrl_steps.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/dict/typed_key.h"
#include "core/episodes/layouts/boundaries.h"
#include "core/episodes/layouts/dreamer.h"
#include "core/episodes/layouts/known_layouts.h"
#include "core/expression/computed.h"

namespace tdscope {
namespace {

/// What says only that an episode ended, in a layout whose episodes end with their id.
constexpr std::string_view kPlainEndFlags = "dones done next/done next.done";

Tensor asColumn(const Tensor& values) { return values.rank() == 1 ? values[{Slice{}, NewAxis{}}] : values; }

class TransitionMaker {
 public:
  TransitionMaker(const KeptSteps& kept, const TensorDict& all, Losses& losses)
      : m_kept(kept),
        m_roles(*kept.layout().roles),
        m_arrives(knownLayouts()[kept.layout().place].conventions.timing == Timing::Arrival),
        m_losses(losses) {
    RowPick now(kept.all.batchSize(), kept.all.stride());
    RowPick following(kept.all.batchSize(), kept.all.stride());
    pickSteps(now, following);
    m_now = now.of(all);
    m_following = following.of(all);
    m_made = *m_now.as<TensorDict>();
  }

  TensorDict make() {
    if (!m_kept.layout().madeId.empty()) m_made.erase(m_kept.layout().madeId);
    if (m_kept.timeline.showsPriorities) m_made.erase({kPriorityKey[0]});
    removeDeviceLabel();
    removeEndFlags();
    moveRewardAndAction();
    moveObservations();
    moveWhatFollowed();
    m_moves.emplace_back(Key{"next", "done"}, asColumn(flagsAtEnds(m_ends, std::vector(m_ends.size(), true))));
    m_moves.emplace_back(Key{"next", "terminated"}, asColumn(flagsAtEnds(m_ends, m_terminated)));
    m_moves.emplace_back(Key{"next", "truncated"}, asColumn(flagsAtEnds(m_ends, m_truncated)));
    m_moves.emplace_back(Key{"collector", "traj_ids"}, runNumbers(m_ends));
    for (const auto& [key, node] : m_moves) place(key, node);
    return m_made;
  }

 private:
  [[nodiscard]] std::vector<bool> isSetAtEnds(const Key& key) const {
    const Node steps = m_kept.steps;
    const Node* flag = steps.find(key);
    return flag != nullptr && flag->as<Tensor>() != nullptr ? m_kept.isSetAtEnds(*flag->as<Tensor>())
                                                            : std::vector(m_kept.episodes.size(), false);
  }

  /// A flag that gives no reason counts as a real end, as it does in TorchRL. The mere end of a group does not.
  [[nodiscard]] std::vector<bool> whichTerminate() const {
    const bool endsByFlag = !m_roles.endsWithId || !m_kept.timeline.options.stepKeys.done.empty();
    std::vector<bool> terminates = isSetAtEnds(firstKeyOf(m_kept.steps, kPlainEndFlags));
    for (std::size_t i = 0; i < terminates.size(); ++i) {
      const Ending ending = m_kept.episodes[i].ending;
      const bool hasNoReason = ending == Ending::Done && m_roles.terminated.empty() && !m_arrives;
      terminates[i] = ending == Ending::Terminated || (hasNoReason && (endsByFlag || terminates[i]));
    }
    return terminates;
  }

  void pickSteps(RowPick& now, RowPick& following) {
    const bool lacksNext =
        std::ranges::any_of(m_roles.observations, [](const auto& each) { return each.next.empty(); });
    const std::vector<bool> terminates = whichTerminate();
    const std::vector<bool> timesOut = isSetAtEnds(m_roles.truncated);
    const std::int64_t stride = m_kept.all.stride();
    std::int64_t leftOut = 0;
    std::int64_t repeated = 0;
    for (std::size_t i = 0; i < terminates.size(); ++i) {
      const Episode& episode = m_kept.episodes[i];
      const bool keepsLast = !m_arrives && (!lacksNext || terminates[i]);
      addSteps(now, episode, stride, 0, episode.length - (keepsLast ? 0 : 1));
      addSteps(following, episode, stride, 1, episode.length - 1);
      if (keepsLast) addSteps(following, episode, stride, episode.length - 1, 1);
      repeated += keepsLast && lacksNext ? 1 : 0;
      leftOut += !keepsLast && !(m_arrives && episode.isComplete()) ? 1 : 0;
      if (now.count() == (m_ends.empty() ? 0 : m_ends.back())) continue;
      m_ends.push_back(now.count());
      m_terminated.push_back(terminates[i]);
      m_truncated.push_back(!terminates[i] || timesOut[i]);
    }
    if (m_ends.empty()) throw Error(ErrorKind::Refused, "no step of these episodes has a next observation");
    const auto note = [&](const char* reason, std::int64_t count) {
      if (count > 0) m_losses.push_back({{}, LossKind::Form, reason, formatCount(count, "step", "steps")});
    };
    note("last steps that did not terminate and have no next observation", leftOut);
    note("the lack of an observation after a termination, where the step's own is repeated", repeated);
  }

  /// A user who has named a key, or derived it, may have code that knows it.
  [[nodiscard]] bool isUsers(const Key& key) const {
    const OpenOptions& options = m_kept.timeline.options;
    const auto names = [&](const std::string& text) { return !text.empty() && findTypedKey(m_now, text) == key; };
    return names(options.stepKeys.done) || names(options.stepKeys.id) ||
           (key != m_roles.reward && names(options.stepKeys.reward)) ||
           std::ranges::any_of(options.derived, [&](const std::string& each) { return keyOfDefinition(each) == key; });
  }

  void move(const Node& from, const Key& key, const Key& to) {
    if (!isUsers(key)) m_made.erase(key);
    m_moves.emplace_back(to, from.at(key));
  }

  /// A pickled buffer has its device's name beside its arrays, under a key that no memmap folder can have.
  void removeDeviceLabel() {
    const Node* label = m_made.child("device");
    if (label == nullptr || label->as<Value>() == nullptr || label->as<Value>()->role == DataRole::PerRow) return;
    m_losses.push_back({{}, LossKind::Form, "device labels", label->as<Value>()->json->dump()});
    m_made.erase({"device"});
  }

  /// One that is set within an episode too, as robomimic's `dones` are, says more than TorchRL's flags, and stays.
  void removeEndFlags() {
    std::vector<Key> keys = m_roles.ends;
    keys.insert(keys.end(), {m_roles.terminated, m_roles.truncated, firstKeyOf(m_now, kPlainEndFlags)});
    const Node steps = m_kept.steps;
    for (const Key& key : keys) {
      const auto* flag = steps.at(key).as<Tensor>();
      if (flag == nullptr || isUsers(key) || !m_made.contains(key)) continue;
      const double count = readReals(reduced(Reduction::Sum, reduced(Reduction::Any, *flag, 1), 0))[0];
      if (count == static_cast<double>(std::ranges::count(m_kept.isSetAtEnds(*flag), true))) m_made.erase(key);
    }
  }

  void moveRewardAndAction() {
    for (const Key& key : m_kept.all.rewardKeys()) {
      move(m_arrives ? m_following : m_now, key, {"next", "reward"});
      if (const auto* values = m_moves.back().second.as<Tensor>()) m_moves.back().second = asColumn(*values);
    }
    if (m_roles.action.empty()) return;
    const bool ledHere = m_arrives && dreamerVersionOf(m_kept) == 2;
    move(ledHere ? m_following : m_now, m_roles.action, {"action"});
  }

  void moveObservations() {
    for (const auto& [key, next] : m_roles.observations) {
      const bool isUsual = m_roles.observations.size() == 1 && (key[0] == "obs" || key[0] == "observations");
      const Key name = isUsual ? Key{"observation"} : key;
      if (isUsual) move(m_now, key, name);
      if (next.empty()) {
        m_moves.emplace_back(joinKeys({"next"}, name), m_following.at(key));
      } else {
        move(m_now, next, joinKeys({"next"}, name));
      }
    }
  }

  /// Of the other entries: Minari's `infos` have a row to spare, and all of Dreamer's go with an observation.
  void moveWhatFollowed() {
    const TensorDict left = m_made;
    for (const auto& [name, node] : left.entries()) {
      const bool isMoved = std::ranges::count(m_moves, Key{"next", name}, &std::pair<Key, Node>::first) > 0;
      if (isMoved || !startsWithRows(node, left.batchSize())) continue;
      if (left.placeOf("next_" + name)) {
        move(m_now, {"next_" + name}, {"next", name});
      } else if (m_arrives && Key{name} != m_roles.first && name != "next") {
        m_moves.emplace_back(Key{"next", name}, m_following.at({name}));
      }
    }
  }

  void place(const Key& key, const Node& node) {
    if (m_made.contains(key)) {
      Key aside = key;
      while (m_made.contains(aside)) aside.back() = "source_" + aside.back();
      m_made.set(aside, m_made.get(key));
      m_losses.push_back(
          {key, LossKind::Form, "keys that TorchRL needs for something else", "now " + formatKey(aside)});
    }
    m_made.set(key, node);
  }

  const KeptSteps& m_kept;
  const StepRoles& m_roles;
  bool m_arrives;
  Losses& m_losses;
  std::vector<std::int64_t> m_ends;
  std::vector<bool> m_terminated;
  std::vector<bool> m_truncated;
  Node m_now = TensorDict();
  Node m_following = TensorDict();  // the row after each of those
  TensorDict m_made;
  std::vector<std::pair<Key, Node>> m_moves;  // placed last, once their old keys are free
};

}  // namespace

TensorDict underTorchRlKeys(KeptSteps& kept, const TensorDict& all, Losses& losses) {
  if (kept.layout().roles) return TransitionMaker(kept, all, losses).make();
  markBoundaries(kept, losses);
  const std::vector<Key> rewards = kept.all.rewardKeys();
  if (!kept.timeline.options.stepKeys.reward.empty() && !kept.steps.contains({"next", "reward"}))
    kept.steps.set({"next", "reward"}, asColumn(kept.steps.tensor(rewards.at(0))));
  return kept.steps;
}

}  // namespace tdscope
