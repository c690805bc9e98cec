#include "core/episodes/layouts/known_layouts.h"

#include <array>

#include "core/base/text.h"
#include "core/dict/typed_key.h"
#include "core/episodes/layouts/buffer_layouts.h"
#include "core/episodes/layouts/dreamer.h"
#include "core/episodes/layouts/store_steps.h"
#include "core/episodes/layouts/store_tianshou.h"
#include "core/formats/torchrl/wrap_point.h"

namespace tdscope {
namespace {

using MaybeTimeline = std::optional<Timeline>;

constexpr StepNames kUsualNames{"dones done terminals terminal terminated terminations timeouts truncated truncations",
                                "terminals terminal terminated terminations",
                                "timeouts truncated truncations",
                                "rewards reward rew next/reward next.reward",
                                "actions action act",
                                "observations observation obs states state",
                                "next_observations next_observation next_obs obs_next next_states next_state"};

constexpr StepNames withEnds(StepNames names, std::string_view ends) {
  names.ends = ends;
  return names;
}

/// Arrays side by side, with a row for each step. The first of `flags` has one value a step, and so gives their shape.
MaybeTimeline findArrays(const Dataset& stored, std::string_view flags, std::string_view others = {}) {
  const Key flag = firstKeyOf(stored.root, flags);
  const auto* tensor = stored.root.at(flag).as<Tensor>();
  if (tensor == nullptr || tensor->rank() == 0 || (!others.empty() && firstKeyOf(stored.root, others).empty()))
    return std::nullopt;
  const bool hasColumns = tensor->rank() > 1 && tensor->size(1) > 1;
  return gatherSteps(stored.root, {}, leadingSizes(tensor->shape(), hasColumns ? 2 : 1));
}

MaybeTimeline findGroups(const Dataset& stored, const Key& home, std::optional<std::string_view> prefix,
                         std::string_view inEach = {}) {
  const Node* parent = stored.root.find(home);
  const std::vector<StepGroup> groups = parent != nullptr ? numberedGroups(*parent, prefix) : std::vector<StepGroup>();
  if (groups.empty() || (!inEach.empty() && firstKeyOf(groups[0].steps, inEach).empty())) return std::nullopt;
  return joinGroups(stored.root, home, groups);
}

MaybeTimeline findAnyGroups(const Dataset& stored, std::string_view inEach) {
  for (const Key& home : {Key(), Key{"data"}, Key{"episodes"}, Key{"trajectories"}}) {
    if (auto found = findGroups(stored, home, std::nullopt, inEach)) return found;
  }
  return std::nullopt;
}

/// The arrays in `data`, and in `meta/episode_ends` the row after each episode's last.
MaybeTimeline findEpisodeEnds(const Dataset& stored) {
  const Node* list = stored.root.find({"meta", "episode_ends"});
  const Node* data = stored.root.find({"data"});
  if (list == nullptr || data == nullptr || data->as<TensorDict>() == nullptr) return std::nullopt;
  list->throwIfDamaged();
  if (list->as<Tensor>() == nullptr) return std::nullopt;
  const std::vector<std::int64_t> ends = integersOf(*list->as<Tensor>());
  const std::int64_t rows = ends.empty() ? 0 : ends.back();
  const auto refuse = [&](const std::string& cause) {
    return Error(ErrorKind::Format, cause, stored.path, "meta/episode_ends");
  };
  if (!std::ranges::is_sorted(ends) || (!ends.empty() && ends.front() < 0)) throw refuse("should rise from 0 on");
  Timeline timeline = gatherSteps(stored.root, {"data"}, {rows});
  if (timeline.steps.entries().empty()) throw refuse("ends at " + formatCount(rows) + ", but no array is that long");
  addRunNumbers(timeline, ends, "episode_index");
  return timeline;
}

/// `observations_0`, `actions_0` and so on for each episode, with `observations_0_1` for the parts of a tuple.
MaybeTimeline findNumberedArrays(const Dataset& stored) {
  if (eachKeyOf(stored.root, "num_episodes rewards_0").size() < 2) return std::nullopt;
  std::vector<StepGroup> groups;
  while (const Node* rewards = stored.root.find({"rewards_" + std::to_string(groups.size())})) {
    rewards->throwIfDamaged();
    if (rewards->shape().value_or(Shape()).empty()) return std::nullopt;
    StepGroup group{std::to_string(groups.size()), {}, rewards->shape()->front()};
    for (const std::string column : {"observations", "actions", "rewards", "terminated"}) {
      const std::string whole = column + "_" + group.name;
      if (const Node* array = stored.root.find({whole})) group.steps.adopt(column, *array);
      for (int i = 0; const Node* part = stored.root.find({whole + "_" + std::to_string(i)}); ++i)
        group.steps.set({column, std::to_string(i)}, *part);
    }
    groups.push_back(std::move(group));
  }
  return joinGroups(TensorDict(), {}, groups);
}

/// The arrays that have as many rows as a key that the user has named.
MaybeTimeline findNamedKeys(const Dataset& stored) {
  const StepKeys& keys = stored.options.stepKeys;
  for (const std::string& text : {keys.done, keys.id, keys.reward}) {
    const Node* node = text.empty() ? nullptr : stored.root.find(findTypedKey(stored.root, text));
    if (node != nullptr && node->as<Tensor>() != nullptr && node->as<Tensor>()->rank() > 0)
      return gatherSteps(stored.root, {}, {node->as<Tensor>()->size(0)});
  }
  return std::nullopt;
}

bool hasStepDimensions(const Dataset& stored) {
  return stored.dict().batchSize().size() == 1 || stored.dict().batchSize().size() == 2;
}

std::vector<StepGroup> filesWithSteps(const Dataset& stored) {
  if (stored.episodeFileSuffix.empty()) return {};
  std::vector<StepGroup> groups;
  for (const auto& [name, node] : stored.dict().entries()) {
    const auto length = node.as<TensorDict>() != nullptr ? stepsInGroup(node) : std::nullopt;
    if (length > 0) groups.push_back({name, *node.as<TensorDict>(), *length});
  }
  return groups;
}

MaybeTimeline findEpisodeFiles(const Dataset& stored) {
  const std::vector<StepGroup> files = filesWithSteps(stored);
  return files.empty() ? MaybeTimeline() : joinGroups(stored.root, {}, files);
}

MaybeTimeline findChunks(const Dataset& stored) {
  const std::vector<StepGroup> files = filesWithSteps(stored);
  return files.empty() || !files[0].steps.contains({"is_last"}) ? MaybeTimeline() : joinChunks(stored.root, files);
}

MaybeTimeline withGuess(MaybeTimeline timeline, std::string sentence) {
  if (timeline) timeline->guess = std::move(sentence);
  return timeline;
}

MaybeTimeline findD4rl(const Dataset& stored) {
  MaybeTimeline found = findArrays(stored, "terminals", "rewards");
  if (stored.root.find({"timeouts"}) != nullptr || !stored.options.stepKeys.isEmpty()) return found;
  // D4RL then takes the time limit from the environment.
  return withGuess(
      found, "The episodes are a guess: the file has no timeouts, so one that met a time limit runs on into the next.");
}

constexpr StepNames kDreamerNames{"is_last", "is_terminal", "", "reward", "action", "", "", "is_first"};
constexpr Owner kDreamer{"Dreamer", &kFilesWriter, nullptr, filesOfDreamer};

std::string loadingOfMinari(const TensorDict& /*stored*/) {
  return "from minari import MinariDataset\ndata = MinariDataset(path + '/data')\n";
}

std::string loadingOfDiffusionPolicy(const TensorDict& /*stored*/) {
  return "from diffusion_policy.common.replay_buffer import ReplayBuffer\nbuffer = "
         "ReplayBuffer.create_from_path(path)\n";
}

std::string loadingOfD3rlpy(const TensorDict& /*stored*/) {
  return "from d3rlpy.dataset import InfiniteBuffer, ReplayBuffer\n"
         "buffer = ReplayBuffer.load(open(path, 'rb'), InfiniteBuffer())\n";
}

constexpr std::string_view kTorchRlFlags = "next/done next/terminated next/truncated";

constexpr std::array kKnownLayouts{
    KnownLayout{"TorchRL state dict", findStateDict, std::nullopt, nullptr},
    KnownLayout{"Tianshou",
                findTianshou,
                StepNames{"done terminated truncated", "terminated", "truncated", "rew", "act", "obs", "obs_next"},
                storeTianshou,
                {"Tianshou", &kHdf5Writer, loadingOfTianshou}},
    KnownLayout{"Stable-Baselines3",
                findStableBaselines,
                StepNames{"dones", "", "timeouts", "rewards", "actions", "observations", "next_observations"},
                storeStableBaselines,
                {"Stable-Baselines3"}},
    KnownLayout{"Dreamer, a file for each chunk", findChunks, kDreamerNames, storeSteps, kDreamer, {Timing::Arrival}},
    KnownLayout{"a file for each episode",
                findEpisodeFiles,
                withEnds(kUsualNames, ""),
                storeGroups,
                {"", &kFilesWriter, nullptr, filesOfEpisodes}},
    KnownLayout{"a list of transitions", [](const Dataset& stored) { return findTransitions(stored.root); },
                kUsualNames, nullptr},
    KnownLayout{"Diffusion Policy",
                findEpisodeEnds,
                StepNames{.reward = "reward rewards", .action = "action actions"},
                storeWithEnds,
                {"Diffusion Policy", &kZarr2Writer, loadingOfDiffusionPolicy}},
    KnownLayout{"robomimic",
                [](const Dataset& stored) { return findGroups(stored, {"data"}, "demo_"); },
                StepNames{"", "dones", "", "rewards", "actions", "obs", "next_obs"},
                storeRobomimic,
                {"robomimic", &kHdf5Writer}},
    KnownLayout{"Minari",
                [](const Dataset& stored) { return findGroups(stored, {}, "episode_", "terminations"); },
                withEnds(kUsualNames, ""),
                storeGroups,
                {"Minari", &kFilesWriter, loadingOfMinari, filesOfMinari, kMinariMetadataFile},
                {.encodesPictures = true}},
    KnownLayout{"d3rlpy 2",
                findNumberedArrays,
                withEnds(kUsualNames, ""),
                storeNumberedArrays,
                {"d3rlpy", &kHdf5Writer, loadingOfD3rlpy}},
    KnownLayout{"d3rlpy",
                [](const Dataset& stored) { return findArrays(stored, "episode_terminals"); },
                withEnds(kUsualNames, "episode_terminals"),
                storeArrays,
                {"d3rlpy", &kHdf5Writer}},
    KnownLayout{"D4RL", findD4rl, withEnds(kUsualNames, "terminals timeouts"), storeArrays, {"D4RL", &kHdf5Writer}},
    KnownLayout{"Dreamer",
                [](const Dataset& stored) { return findArrays(stored, "is_last"); },
                kDreamerNames,
                storeArrays,
                kDreamer,
                {Timing::Arrival}},
    KnownLayout{"episode_index",
                [](const Dataset& stored) { return findArrays(stored, "episode_index episode_id episode_ids"); },
                withEnds(kUsualNames, ""), storeArrays},
    KnownLayout{"TorchRL episodes", [](const Dataset& stored) { return findAnyGroups(stored, kTorchRlFlags); },
                std::nullopt, storeGroups},
    KnownLayout{"a group for each episode", [](const Dataset& stored) { return findAnyGroups(stored, {}); },
                withEnds(kUsualNames, ""), storeGroups},
    KnownLayout{"TorchRL arrays", [](const Dataset& stored) { return findArrays(stored, kTorchRlFlags); }, std::nullopt,
                storeArrays},
    // With a batch size, ids or the user's keys need no layout of their own.
    KnownLayout{"plain arrays",
                [](const Dataset& stored) {
                  const bool isSettled = hasStepDimensions(stored) && (conventionalIds(stored.root) != nullptr ||
                                                                       !stored.options.stepKeys.isEmpty());
                  return isSettled ? std::nullopt
                                   : withGuess(findArrays(stored, kUsualNames.ends, kUsualNames.reward),
                                               stored.options.stepKeys.isEmpty()
                                                   ? "The layout is a guess, from the names of the arrays; --done-key "
                                                     "and --reward-key settle it."
                                                   : "");
                },
                kUsualNames, storeArrays},
    KnownLayout{"named keys",
                [](const Dataset& stored) { return hasStepDimensions(stored) ? std::nullopt : findNamedKeys(stored); },
                kUsualNames, storeArrays},
};

}  // namespace

std::span<const KnownLayout> knownLayouts() { return kKnownLayouts; }

}  // namespace tdscope
