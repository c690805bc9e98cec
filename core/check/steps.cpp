#include "core/check/steps.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/check/classic_faults.h"
#include "core/dict/walk.h"
#include "core/expression/computed.h"
#include "core/search/true_groups.h"
#include "core/tensor/reshape.h"

namespace tdscope {

namespace {

/// The input's values start with the batch size of the steps, or have one step less along the time axis.
template <typename Input>
void addStepCount(const Scans& scans, const Input& wrong, const std::string& what, Findings& findings) {
  const Steps& steps = wrong.steps.resolve(scans.context());
  const std::size_t rank = steps.batchSize().size();
  const Shape shape = wrong.resolve(scans.context()).shape();
  const auto report = [=, &steps, &findings](const TrueGroups& found, const Scans&) {
    if (found.count == 0) return;
    const Shape at = unravel(found.first[0], leadingSizes(shape, rank));
    const Shape index = steps.numberedIndex(rank == 1 ? at[0] : at[0] * steps.batchSize()[1] + at[1]);
    findings.add(
        {wrong.key, Severity::Warning,
         fmt::format("{} in {}, first at {}", what, formatCount(found.count, "step", "steps"), formatShape(index)),
         index});
  };
  scans.add(Scan{wrong, TrueGroupsOf{elementCount(withLeading(shape, rank, {}))}}, report);
}

/// Where a done flag disagrees with those beside it.
struct WrongDoneInput {
  StepsInput steps;
  Key key;

  /// Null unless it has the same shape.
  [[nodiscard]] const Tensor* flagBeside(ScanContext& context, const char* name) const {
    const Tensor* flag = steps.resolve(context).leaf(childKey({key.begin(), key.end() - 1}, name));
    return flag != nullptr && sameShape(*flag, *steps.resolve(context).leaf(key)) ? flag : nullptr;
  }

  [[nodiscard]] Tensor resolve(ScanContext& context) const {
    const Tensor& terminated = *flagBeside(context, "terminated");
    const Tensor* truncated = flagBeside(context, "truncated");
    const Tensor ended = computed(Binary::Or, terminated, truncated != nullptr ? *truncated : terminated);
    // With no `truncated`, or in a group when the whole episode ends, `done` may be true for a reason that is not
    // stored.
    const bool mayExceed = truncated == nullptr || key.size() > 2;
    return computed(mayExceed ? Binary::Less : Binary::NotEqual,
                    computed(Binary::NotEqual, *steps.resolve(context).leaf(key), 0), ended);
  }
};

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

/// Where the next observation, at `key`, is not the following step's.
struct BrokenContinuityInput {
  StepsInput steps;
  Key key;
  Key observation;

  [[nodiscard]] Tensor resolve(ScanContext& context) const {
    const Steps& all = steps.resolve(context);
    return insideEpisodes(all, rowsDiffer(withoutOneStep(all, *all.leaf(key), false),
                                          withoutOneStep(all, *all.leaf(observation), true), all.batchSize().size()));
  }
};

}  // namespace

StepChecks::StepChecks(const Scans& scans, StepsInput input) : m_input(input) {
  const Dataset& dataset = input.dataset(scans.context());
  const Node* next = dataset.root.find({"next"});
  const bool hasNext = next != nullptr && next->as<TensorDict>() != nullptr;
  if (!hasNext && !dataset.layout.isTimeline()) return;
  if (hasNext) m_blamed = {"next"};
  const std::size_t rank = dataset.dict().batchSize().size();
  if (rank == 0 || rank > 2) {
    m_findings.add(
        {m_blamed, Severity::Note, "the steps were not checked, since that needs one or two batch dimensions"});
  } else {
    addCheck(scans, m_findings, [&](const Scans& all, Findings&) { addAll(all); });
  }
}

void StepChecks::addCheck(const Scans& scans, Findings& findings,
                          FunctionRef<void(const Scans&, Findings&)> add) const {
  const auto fail = [this, &findings](const Error& error) {
    findings.fail({m_blamed, Severity::Error, std::string("the steps cannot be checked: ") + error.what()});
  };
  scans.catching(fail, [&](const Scans& guarded) { add(guarded, findings); });
}

void StepChecks::addAll(const Scans& scans) {
  ScanContext& context = scans.context();
  const Steps& steps = m_input.resolve(context);
  const std::vector<StepRoles::Observation> observations = steps.observations();
  const auto parts = static_cast<double>(observations.size() + 3);
  for (const Leaf& leaf : leavesOf(steps.root())) {
    const bool isOfThisStep = steps.layout().roles ? leaf.key.size() == 1 : leaf.key.front() == "next";
    const WrongDoneInput wrong{m_input, leaf.key};
    if (leaf.key.back() != "done" || !isOfThisStep || steps.leaf(leaf.key) == nullptr ||
        wrong.flagBeside(context, "terminated") == nullptr)
      continue;
    addCheck(scans.part(0, 1), m_findings.reserve(), [&](const Scans& own, Findings& findings) {
      addStepCount(own, wrong, "disagrees with terminated and truncated", findings);
    });
  }
  if (steps.count() == 0) return;
  addCheck(scans.part(1, parts), m_findings.reserve(),
           [&](const Scans& own, Findings& findings) { checkDimensions(own, m_input, findings); });
  if (!steps.done()) return;
  addCheck(scans.part(2, parts), m_findings.reserve(),
           [&](const Scans& own, Findings& findings) { checkEpisodes(own, m_input, findings); });
  m_ofNans = &m_findings.reserve();
  if (steps.leaf({"steps_to_next_obs"}) != nullptr) return;  // `next` is several steps ahead
  for (const StepRoles::Observation& keys : observations) {
    if (keys.next.empty() || steps.leaf(keys.next)->elementCount() == 0) continue;
    addCheck(scans.part(1, parts), m_findings.reserve(), [&](const Scans& own, Findings& findings) {
      addStepCount(own, BrokenContinuityInput{m_input, keys.next, keys.key},
                   "differs from the following step's " + formatKey(keys.key), findings);
    });
  }
}

void StepChecks::explainNans(const Scans& scans, const Problems& problems) {
  if (m_ofNans == nullptr) return;
  addCheck(scans, *m_ofNans,
           [&](const Scans& own, Findings& findings) { checkNansAtEnds(own, m_input, problems, findings); });
}

}  // namespace tdscope
