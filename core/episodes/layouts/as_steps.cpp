#include "core/episodes/layouts/as_steps.h"

#include <algorithm>

#include "core/dict/key_shapes.h"
#include "core/dict/typed_key.h"
#include "core/episodes/layouts/known_layouts.h"
#include "core/formats/torchrl/wrap_point.h"

namespace tdscope {
namespace {

bool hasTorchRlKeys(const Dataset& dataset) {
  const Node* next = dataset.root.find({"next"});
  // LeRobot has `next/done` too, but sets it on more than an episode's last step.
  const bool isLeRobot = eachKeyOf(dataset.root, "episode_index frame_index").size() == 2;
  return !dataset.dict().batchSize().empty() && next != nullptr && next->as<TensorDict>() != nullptr && !isLeRobot;
}

/// Where the layout has no name for them: those that are called observations, or else all that has no other role.
std::vector<StepRoles::Observation> otherObservations(const TensorDict& steps, const StepRoles& roles) {
  std::vector<StepRoles::Observation> found;
  for (const auto& [name, node] : steps.entries()) {
    const Key key{name};
    const auto* tensor = node.as<Tensor>();
    const bool isCountOrFlag =
        tensor != nullptr && tensor->rank() == steps.batchSize().size() && isIntegral(tensor->dtype());
    if (node.shape() && !isCountOrFlag && key != roles.action && !isWithin(roles.reward, key) &&
        key != roles.terminated && key != roles.truncated && std::ranges::count(roles.ends, key) == 0)
      found.push_back({key});
  }
  const auto isOther = [](const StepRoles::Observation& each) { return !each.key[0].starts_with("obs"); };
  if (!std::ranges::all_of(found, isOther)) std::erase_if(found, isOther);
  return found;
}

StepRoles rolesIn(const Timeline& timeline, const StepNames& names) {
  const Node steps = timeline.steps;
  StepRoles roles{.ends = eachKeyOf(steps, names.ends),
                  .endsWithId = names.ends.empty(),
                  .first = firstKeyOf(steps, names.first),
                  .terminated = firstKeyOf(steps, names.terminated),
                  .truncated = firstKeyOf(steps, names.truncated),
                  .reward = firstKeyOf(steps, names.reward),
                  .id = timeline.madeId,
                  .action = firstKeyOf(steps, names.action)};
  if (roles.id.empty()) roles.id = firstKeyOf(steps, "episode_index episode_id episode_ids collector/traj_ids episode");
  const Key observation = firstKeyOf(steps, names.observation);
  roles.observations =
      observation.empty()
          ? otherObservations(timeline.steps, roles)
          : std::vector<StepRoles::Observation>{{observation, firstKeyOf(steps, names.nextObservation)}};
  return roles;
}

/// True if the user named a key that the stored tree has and the timeline lacks.
bool lacksNamedKey(const Dataset& stored, const Node& steps) {
  const StepKeys& keys = stored.options.stepKeys;
  return std::ranges::any_of(std::array{keys.done, keys.reward, keys.id}, [&](const std::string& text) {
    const auto isIn = [&](const Node& root) { return root.find(findTypedKey(root, text)) != nullptr; };
    return !text.empty() && isIn(stored.root) && !isIn(steps);
  });
}

/// Whether an entry that the timeline lacks belongs to its steps all the same, and does not merely lie beside them.
bool isOfSteps(const Node& stored, const Timeline& timeline, const Key& key) {
  if (std::ranges::count(key, "*") > 0) return true;  // each episode or each step has its own
  const Node* node = stored.find(key);
  if (node == nullptr || !isWithin(key, timeline.home)) return false;
  if (const auto* opaque = node->as<Opaque>()) return opaque->holdsTensorData;
  const bool hasHomeOfItsOwn = !timeline.home.empty() && timeline.groupNames.empty();
  const std::int64_t rows = timeline.steps.batchSize().at(0);
  return std::ranges::any_of(leavesOf(*node), [&](const Leaf& leaf) {
    constexpr std::int64_t kFewestRows = 5;  // with fewer, any short vector would have a row too many
    return hasHomeOfItsOwn || (leaf.values.rank() > 0 && rows >= kFewestRows && leaf.values.size(0) == rows + 1);
  });
}

Dataset datasetOfTimeline(const Dataset& stored, Timeline timeline, std::size_t place) {
  const KnownLayout& known = knownLayouts()[place];
  Dataset steps = stored;
  steps.root = timeline.steps;
  const bool keepsRows = timeline.home.empty() && timeline.madeId.empty() && !timeline.rows.filledRows &&
                         startsWith(stored.dict().batchSize(), timeline.steps.batchSize());
  if (!keepsRows) steps.rows = timeline.rows;
  if (steps.rows.timeAxis >= timeline.steps.batchSize().size()) steps.rows.timeAxis = 0;
  if (!keepsRows || !timeline.leftovers.empty() || stored.dict().isStack()) steps.memmapPath.clear();
  for (const Key& key : timeline.leftovers) {
    steps.unshown.push_back(isOfSteps(stored.root, timeline, key)
                                ? Unshown{key, "entries that do not fit the steps", "", true, true}
                                : Unshown{{}, "entries that are no part of the steps", formatKey(key), true});
    const Node* node = stored.root.find(key);
    if (const auto* damaged = node != nullptr ? node->as<Damaged>() : nullptr) steps.notes.push_back(damaged->error);
  }
  steps.layout = {.name = std::string(known.name),
                  .place = place,
                  .roles = known.names ? std::optional(rolesIn(timeline, *known.names)) : std::nullopt,
                  .home = timeline.home,
                  .madeId = timeline.madeId,
                  .groupNames = std::make_shared<const std::vector<std::string>>(std::move(timeline.groupNames)),
                  .clippedStarts = std::move(timeline.clippedStarts),
                  .holdsPlainNumbers = timeline.holdsPlainNumbers,
                  .guess = std::move(timeline.guess),
                  .chunkJoins = std::move(timeline.chunkJoins),
                  .stored = std::make_shared<const Dataset>(stored)};
  return steps;
}

std::optional<Dataset> firstTimelineOf(const Dataset& stored) {
  for (std::size_t place = 0; place < knownLayouts().size(); ++place) {
    std::optional<Timeline> found;
    try {
      found = knownLayouts()[place].find(stored);
    } catch (const Error& error) {
      throw error.inFile(stored.path);
    }
    if (found && !lacksNamedKey(stored, found->steps)) return datasetOfTimeline(stored, std::move(*found), place);
  }
  return std::nullopt;
}

}  // namespace

std::optional<Dataset> timelineOf(const Dataset& dataset) {
  if (dataset.layout.isTimeline() || hasTorchRlKeys(dataset)) return std::nullopt;
  if (dataset.uncutRoot) {  // a layout finds its own rows
    Dataset whole = dataset;
    whole.root = *std::exchange(whole.uncutRoot, std::nullopt);
    if (auto found = timelineOf(whole); found && found->rows.filledRows) return found;
  }
  if (auto found = firstTimelineOf(dataset)) return found;
  // A .npz file has no groups, so their names are joined by slashes.
  const auto hasSlash = [](const Entry& entry) { return entry.name.find('/') != std::string::npos; };
  if (!std::ranges::any_of(dataset.dict().entries(), hasSlash)) return std::nullopt;
  Dataset grouped = dataset;
  grouped.root = groupDottedNames(dataset.dict(), '/');
  return firstTimelineOf(grouped);
}

std::string stepLayoutName(const Dataset& dataset) {
  if (dataset.layout.isTimeline()) return dataset.layout.name;
  const std::size_t rank = dataset.dict().batchSize().size();
  if (rank == 0 || rank > 2) return {};
  if (!dataset.options.stepKeys.isEmpty()) return "named keys";
  const bool hasEnds = !firstKeyOf(dataset.root, "next/done next/terminated next/truncated").empty();
  return hasEnds || conventionalIds(dataset.root) != nullptr ? "TorchRL" : "";
}

}  // namespace tdscope
