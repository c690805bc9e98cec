// What must hold between the keys of reinforcement-learning steps.

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/dict/walk.h"
#include "core/expression/computed.h"
#include "core/inspect/check.h"
#include "core/inspect/episodes.h"
#include "core/inspect/truths.h"
#include "core/tensor/reshape.h"

namespace tdscope {
namespace {

bool isFlagOrReward(const std::string& name) {
  return name == "done" || name == "terminated" || name == "truncated" || name == "is_init" || name.ends_with("reward");
}

/// `wrong` starts with the batch size of the steps, or has one step less along the time axis.
void reportSteps(const Steps& steps, const Key& key, const Tensor& wrong, const std::string& what, const Job& job,
                 Problems& problems) {
  const std::size_t rank = steps.batchSize().size();
  const Shape shape = wrong.shape();
  const TrueGroups found = findTrueGroups(wrong, elementCount(withLeading(shape, rank, {})), 1, job);
  if (found.count == 0) return;
  const Shape at = unravel(found.first[0], leadingSizes(shape, rank));
  const Shape index = steps.storedIndex(rank == 1 ? at[0] : at[0] * steps.batchSize()[1] + at[1]);
  problems.push_back(
      {key, Severity::Warning,
       fmt::format("{} in {}, first at {}", what, formatCount(found.count, "step", "steps"), formatShape(index)),
       index});
}

void checkDoneFlag(const Steps& steps, const Key& key, const Job& job, Problems& problems) {
  const Tensor& done = *steps.leaf(key);
  const auto beside = [&](const char* name) {
    const Tensor* flag = steps.leaf(childKey({key.begin(), key.end() - 1}, name));
    return flag != nullptr && sameShape(*flag, done) ? flag : nullptr;
  };
  const Tensor* terminated = beside("terminated");
  const Tensor* truncated = beside("truncated");
  if (terminated == nullptr) return;
  const Tensor ended = computed(Binary::Or, *terminated, truncated != nullptr ? *truncated : *terminated);
  // With no `truncated`, or in a group when the whole episode ends, `done` may be true for a reason that is not stored.
  const bool mayExceed = truncated == nullptr || key.size() > 2;
  const Tensor wrong =
      computed(mayExceed ? Binary::Less : Binary::NotEqual, computed(Binary::NotEqual, done, 0), ended);
  reportSteps(steps, key, wrong, "disagrees with terminated and truncated", job, problems);
}

/// Of all steps but the last of each track, or all but the first.
Tensor withoutOneStep(const Steps& steps, const Tensor& values, bool isLater) {
  Index index(steps.timeAxis() + 1, Slice{});
  index.back() = isLater ? Slice{1} : Slice{0, -1};
  return values[index];
}

/// `found`, less the steps that end their episode. Each operation gives 0 of zeros, so that holes are skipped.
Tensor insideEpisodes(const Steps& steps, Tensor found) {
  found = computed(Binary::Greater, found, withoutOneStep(steps, *steps.done(), false));
  if (const auto ids = steps.trajectoryIds()) {
    const Tensor changes =
        rowsDiffer(withoutOneStep(steps, *ids, false), withoutOneStep(steps, *ids, true), ids->rank());
    found = computed(Binary::Greater, found, changes);
  }
  if (const auto mask = steps.mask()) {
    for (const bool isLater : {false, true})
      found = computed(Binary::And, found, withoutOneStep(steps, *mask, isLater));
  }
  return found;
}

void checkContinuity(const Steps& steps, const Key& key, const Job& job, Problems& problems) {
  const Tensor& next = *steps.leaf(key);
  const Tensor* current = steps.leaf({key.begin() + 1, key.end()});
  if (current == nullptr || !sameShape(*current, next) || next.elementCount() == 0) return;
  const Tensor wrong = insideEpisodes(
      steps,
      rowsDiffer(withoutOneStep(steps, next, false), withoutOneStep(steps, *current, true), steps.batchSize().size()));
  reportSteps(steps, key, wrong, "differs from the following step's " + formatKey({key.begin() + 1, key.end()}), job,
              problems);
}

void checkAllSteps(const Steps& steps, const Job& job, Problems& problems) {
  std::vector<Leaf> leaves = leavesOf(steps.root().at({"next"}), {"next"});
  std::erase_if(leaves, [&](const Leaf& leaf) { return steps.leaf(leaf.key) == nullptr; });
  const Job share = job.part(1, static_cast<double>(leaves.size() + 1));
  for (const Leaf& leaf : leaves) {
    if (leaf.key.back() == "done") checkDoneFlag(steps, leaf.key, share, problems);
  }
  if (!steps.done()) return;
  if (const std::int64_t open = countIncompleteEpisodes(steps, share); open > 0)
    problems.push_back({{}, Severity::Note, formatCount(open, "episode ends", "episodes end") + " with no done flag"});
  if (steps.leaf({"steps_to_next_obs"}) != nullptr) return;  // `next` is several steps ahead
  for (const Leaf& leaf : leaves) {
    if (!isFlagOrReward(leaf.key.back())) checkContinuity(steps, leaf.key, share, problems);
  }
}

}  // namespace

void checkSteps(const Dataset& dataset, const Job& job, Problems& problems) {
  const Node* next = dataset.root.find({"next"});
  const std::size_t rank = dataset.dict().batchSize().size();
  if (next == nullptr || next->as<TensorDict>() == nullptr) return;
  if (rank == 0 || rank > 2)
    return problems.push_back(
        {{"next"}, Severity::Note, "the steps were not checked, since that needs one or two batch dimensions"});
  try {
    checkAllSteps(Steps(dataset), job, problems);
  } catch (const Error& error) {
    problems.push_back({{"next"}, Severity::Error, std::string("the steps cannot be checked: ") + error.what()});
  }
}

}  // namespace tdscope
