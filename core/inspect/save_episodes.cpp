#include "core/inspect/save_episodes.h"

#include "core/actions/copy_losses.h"
#include "core/actions/save_copy.h"
#include "core/actions/source_watch.h"
#include "core/base/staged_output.h"
#include "core/base/text.h"
#include "core/dict/walk.h"
#include "core/formats/hdf5/hdf5_writer.h"
#include "core/formats/layouts/known_layouts.h"
#include "core/formats/zip/npz_writer.h"
#include "core/inspect/save_rows.h"

namespace tdscope {
namespace {

/// Some episodes, one after another.
class ChosenEpisodes {
 public:
  std::vector<std::string> warnings;

  ChosenEpisodes(const EpisodeSet& set, const std::vector<std::size_t>& places) : m_set(set) {
    for (const std::size_t place : places) {
      addStoredRows(m_episodes.emplace_back(set.episodes[place]), set.steps, m_rows);
      m_ends.push_back(std::ssize(m_rows));
    }
    m_picked = pickRows(set.dataset, m_rows);
    TensorDict dict = m_picked.dict();
    if (set.dataset.showsPriorities) dict.erase({kPriorityKey[0]});
    m_picked.root = dict;
  }

  [[nodiscard]] std::int64_t stepCount() const { return m_ends.back(); }

  [[nodiscard]] bool hasStepTexts() const {
    bool found = false;
    forEachNode(m_picked.root, {}, [&](const Key&, const Node& node) {
      found = found || (node.as<Value>() != nullptr && node.as<Value>()->role == DataRole::PerRow);
    });
    return found;
  }

  [[nodiscard]] Dataset underTorchRlKeys() {
    const StepLayout& layout = m_set.dataset.layout;
    if (!layout.roles) return m_picked;
    const StepRoles& roles = *layout.roles;
    const TensorDict& picked = m_picked.dict();
    TensorDict dict = picked;
    // A user who named the keys may have code that knows them, so then they all stay.
    const bool renames = m_set.dataset.options.stepKeys.isEmpty();
    const auto take = [&](const Key& key) {
      if (renames && !key.empty()) dict.erase(key);
      return m_picked.root.at(key);
    };
    for (const Key& key : roles.ends) take(key);
    for (const Key& key : {roles.terminated, roles.truncated, layout.madeId}) take(key);
    for (const Key& key : m_set.steps.rewardKeys()) {
      const Tensor reward = *take(key).as<Tensor>();
      dict.set({"next", "reward"}, reward.rank() == 1 ? reward[{Slice{}, NewAxis{}}] : reward);
    }
    if (!roles.action.empty() && renames) dict.set({"action"}, take(roles.action));
    for (const auto& [key, next] : renames ? roles.observations : std::vector<StepRoles::Observation>()) {
      const bool isUsual = roles.observations.size() == 1 && (key[0] == "obs" || key[0] == "observations");
      const Key name = isUsual ? Key{"observation"} : key;
      dict.set(name, take(key));
      dict.set(joinKeys({"next"}, name), next.empty() ? followingSteps().root.at(key) : take(next));
    }
    addFlagsAndIds(dict);
    leaveOutSharedValues(dict);
    if (m_following)
      warnings.emplace_back(
          "The source stores no next observations. Each is taken from the following step, and an episode's last "
          "repeats its own.");
    if (const std::string_view caution = knownLayouts()[layout.place].caution; !caution.empty())
      warnings.emplace_back(caution);
    Dataset converted = m_picked;
    converted.root = dict;
    return converted;
  }

  [[nodiscard]] Dataset inSourceLayout() {
    const StepLayout& layout = m_set.dataset.layout;
    KeptSteps kept{layout, m_picked.dict(), m_ends};
    if (!layout.madeId.empty()) kept.steps.erase(layout.madeId);
    for (const Episode& episode : m_episodes) {
      if (std::string name = groupNameOf(m_set, episode); !name.empty()) kept.groups.push_back(std::move(name));
    }
    const auto isOpen = [](const Episode& episode) { return !episode.isComplete(); };
    if (const auto open = std::count_if(m_episodes.begin(), m_episodes.end() - 1, isOpen);
        open > 0 && kept.groups.empty())
      warnings.push_back(formatCount(open, "episode has", "episodes have") +
                         " no done flag, and may read as one with the next.");
    return {.name = m_picked.name,
            .format = m_picked.format,
            .root = knownLayouts()[layout.place].store(kept),
            .unshown = layout.stored->unshown,
            .originPath = m_picked.originPath};
  }

 private:
  const Dataset& followingSteps() {
    if (m_following) return *m_following;
    std::vector<Shape> rows;
    for (std::size_t row = 0, episode = 0; row < m_rows.size(); ++row) {
      const bool isLast = std::cmp_equal(row + 1, m_ends[episode]);
      rows.push_back(m_rows[isLast ? row : row + 1]);
      if (isLast) ++episode;
    }
    return m_following.emplace(pickRows(m_set.dataset, rows));
  }

  void addFlagsAndIds(TensorDict& dict) const {
    const auto addFlag = [&](const char* name, bool (*isSet)(Ending)) {
      std::vector<std::byte> flags(m_rows.size());
      for (std::size_t i = 0; i < m_ends.size(); ++i)
        flags[static_cast<std::size_t>(m_ends[i] - 1)] = isSet(m_episodes[i].ending) ? std::byte{1} : std::byte{0};
      dict.set({"next", name}, Tensor::copyOf(flags, DType::Bool, {stepCount(), 1}));
    };
    addFlag("done", [](Ending ending) { return isFlagged(ending); });
    addFlag("terminated", [](Ending ending) { return ending == Ending::Terminated || ending == Ending::Done; });
    addFlag("truncated", [](Ending ending) { return ending == Ending::Truncated; });
    Timeline numbered{TensorDict(DictTraits{{stepCount()}})};
    addRunNumbers(numbered, m_ends, "id");
    dict.set({"collector", "traj_ids"}, numbered.steps.get(numbered.madeId));
  }

  /// A storage holds only what each step has.
  void leaveOutSharedValues(TensorDict& dict) {
    std::vector<Unshown> lost;
    forEachNode(dict, {}, [&](const Key& key, const Node& node) {
      if (node.as<Value>() != nullptr && node.as<Value>()->role != DataRole::PerRow)
        lost.push_back({key, "text that belongs to no step"});
    });
    for (const Unshown& each : lost) dict.erase(each.key);
    std::ranges::copy(sentencesOfLosses(lost), std::back_inserter(warnings));
  }

  const EpisodeSet& m_set;
  std::vector<Episode> m_episodes;
  std::vector<Shape> m_rows;
  std::vector<std::int64_t> m_ends;
  Dataset m_picked;
  std::optional<Dataset> m_following;
};

SavedRows saveByExtension(const Dataset& dataset, const std::string& destination, const Job& job) {
  const bool isHdf5 = isHdf5Name(destination);
  if (!isHdf5 && fileExtension(destination) != ".npz") {
    const Outcome outcome = runCopy(dataset, {.destination = destination}, job);
    return {outcome.plan.warnings, outcome.plan.leavesSomethingOut || outcome.sourceChanged};
  }
  std::vector<Unshown> lost;
  const SourceWatch watch(dataset, dataset.root, job);
  writeStaged({destination, OutputKind::File, dataset.protectedPath()}, job,
              [&](const std::string& staged) { lost = (isHdf5 ? writeHdf5 : writeNpz)(dataset.dict(), staged, job); });
  SavedRows saved{lossesFromSource(dataset, {}), std::ranges::any_of(lost, &Unshown::isContent)};
  std::ranges::copy(sentencesOfLosses(lost), std::back_inserter(saved.warnings));
  if (const auto change = watch.warningOfChange()) {
    saved.warnings.push_back(*change);
    saved.hasFindings = true;
  }
  return saved;
}

}  // namespace

bool hasOwnLayout(const Dataset& steps) {
  return steps.layout.isTimeline() && knownLayouts()[steps.layout.place].store != nullptr;
}

SavedEpisodes saveEpisodes(const EpisodeSet& set, const std::vector<std::size_t>& places,
                           const std::string& destination, bool keepsLayout, const Job& job) {
  ChosenEpisodes chosen(set, places);
  const bool isCheckpoint = !keepsLayout || !hasOwnLayout(set.dataset);
  SavedRows saved = isCheckpoint ? saveCheckpoint(chosen.underTorchRlKeys(), destination, job)
                                 : saveByExtension(chosen.inSourceLayout(), destination, job);
  saved.warnings.insert(saved.warnings.end(), chosen.warnings.begin(), chosen.warnings.end());
  return {saved, std::ssize(places), chosen.stepCount(), isCheckpoint, chosen.hasStepTexts()};
}

}  // namespace tdscope
