// What must hold between the keys of reinforcement-learning steps.

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/shared_scan.h"
#include "core/base/text.h"
#include "core/check/check.h"
#include "core/dict/walk.h"
#include "core/expression/computed.h"
#include "core/search/true_groups.h"
#include "core/tensor/reshape.h"

namespace tdscope {
namespace {

/// `wrong` starts with the batch size of the steps, or has one step less along the time axis.
void reportSteps(const Steps& steps, const Key& key, const Tensor& wrong, const std::string& what, const Job& job,
                 Problems& problems) {
  const std::size_t rank = steps.batchSize().size();
  const Shape shape = wrong.shape();
  const TrueGroups found = findTrueGroups(wrong, elementCount(withLeading(shape, rank, {})), 1, job);
  if (found.count == 0) return;
  const Shape at = unravel(found.first[0], leadingSizes(shape, rank));
  const Shape index = steps.numberedIndex(rank == 1 ? at[0] : at[0] * steps.batchSize()[1] + at[1]);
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

void checkContinuity(const Steps& steps, const StepRoles::Observation& keys, const Job& job, Problems& problems) {
  const Tensor& next = *steps.leaf(keys.next);
  if (next.elementCount() == 0) return;
  const Tensor wrong =
      insideEpisodes(steps, rowsDiffer(withoutOneStep(steps, next, false),
                                       withoutOneStep(steps, *steps.leaf(keys.key), true), steps.batchSize().size()));
  reportSteps(steps, keys.next, wrong, "differs from the following step's " + formatKey(keys.key), job, problems);
}

void checkAllSteps(const Steps& steps, bool hasValueProblems, const Job& job, Problems& problems) {
  const std::vector<StepRoles::Observation> observations = steps.observations();
  const Job share = job.part(1, static_cast<double>(observations.size() + 4));
  ScanBranches branches(job);
  for (const Leaf& leaf : leavesOf(steps.root())) {
    const bool isOfThisStep = steps.layout().roles ? leaf.key.size() == 1 : leaf.key.front() == "next";
    if (leaf.key.back() == "done" && isOfThisStep && steps.leaf(leaf.key) != nullptr)
      branches.run(share.part(0, 1), [&](const Job& own) { checkDoneFlag(steps, leaf.key, own, problems); });
  }
  if (steps.count() == 0) return branches.finish();
  branches.run(share, [&](const Job& own) { checkDimensions(steps, own, problems); });
  if (!steps.done()) return branches.finish();
  branches.run(share, [&](const Job& own) { checkEndings(steps, own, problems); });
  branches.run(share, [&](const Job& own) { checkCameras(steps, own, problems); });
  branches.run(share, [&](const Job& own) {
    if (!hasValueProblems) throw ScanDeferred();
    if (countOf(problems, Severity::Error) > 0) checkNansAtEnds(steps, own, problems);
  });
  const bool skipsSteps = steps.leaf({"steps_to_next_obs"}) != nullptr;  // `next` is several steps ahead
  for (const StepRoles::Observation& keys : observations) {
    if (!keys.next.empty() && !skipsSteps)
      branches.run(share, [&](const Job& own) { checkContinuity(steps, keys, own, problems); });
  }
  branches.finish();
}

}  // namespace

void checkSteps(const Dataset& dataset, bool hasValueProblems, const Job& job, Problems& problems) {
  const Node* next = dataset.root.find({"next"});
  const bool hasNext = next != nullptr && next->as<TensorDict>() != nullptr;
  const std::size_t rank = dataset.dict().batchSize().size();
  if (!hasNext && !dataset.layout.isTimeline()) return;
  const Key key = hasNext ? Key{"next"} : Key();
  if (rank == 0 || rank > 2)
    return problems.push_back(
        {key, Severity::Note, "the steps were not checked, since that needs one or two batch dimensions"});
  try {
    checkAllSteps(Steps(dataset), hasValueProblems, job, problems);
  } catch (const Error& error) {
    problems.push_back({key, Severity::Error, std::string("the steps cannot be checked: ") + error.what()});
  }
}

}  // namespace tdscope
