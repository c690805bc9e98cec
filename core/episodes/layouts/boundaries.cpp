#include "core/episodes/layouts/boundaries.h"

#include <algorithm>
#include <set>

#include "core/base/text.h"
#include "core/dict/typed_key.h"
#include "core/episodes/layouts/known_layouts.h"
#include "core/expression/computed.h"
#include "core/tensor/reshape.h"
#include "core/tensor/sources/derived.h"
#include "core/tensor/sources/generated.h"

namespace tdscope {
namespace {

const Tensor* stepLeaf(const Node& steps, const Key& key) {
  const Node* node = steps.find(key);
  return node != nullptr ? node->as<Tensor>() : nullptr;
}

/// A value for each step, for every element that `model` has in that step.
Tensor spreadLike(const Tensor& column, const Tensor& model) {
  Shape shape(model.rank(), 1);
  shape[0] = column.size(0);
  return broadcastTo(reshaped(column, shape), model.shape());
}

/// Sets a flag in those rows too. One that is absent is made like `model`.
void raiseFlag(TensorDict& steps, const Key& key, const Tensor& rows, const Tensor& model) {
  const Node root = steps;
  const Tensor* own = stepLeaf(root, key);
  if (own == nullptr) return steps.set(key, castLazily(spreadLike(rows, model), model.dtype()));
  steps.set(key, root.at(key).holding(castLazily(computed(Binary::Or, *own, spreadLike(rows, *own)), own->dtype())));
}

std::vector<bool> whichAreUnfinished(const KeptSteps& kept) {
  std::vector<bool> unfinished;
  for (const Episode& episode : kept.episodes) unfinished.push_back(!episode.isComplete());
  return unfinished;
}

void noteMarked(const std::vector<bool>& marked, Losses& losses) {
  losses.push_back({{},
                    LossKind::Form,
                    "open ends, which are marked as truncated",
                    formatCount(std::ranges::count(marked, true), "episode", "episodes")});
}

void markTorchRlEnds(KeptSteps& kept, Losses& losses) {
  const Key doneKey{"next", "done"};
  const Key terminatedKey{"next", "terminated"};
  const Key truncatedKey{"next", "truncated"};
  const Node before = kept.steps;
  const Tensor* terminated = stepLeaf(before, terminatedKey);
  const Tensor* truncated = stepLeaf(before, truncatedKey);
  if (stepLeaf(before, doneKey) == nullptr) {
    std::vector<bool> complete = whichAreUnfinished(kept);
    complete.flip();
    kept.steps.set(doneKey, flagsAtEnds(kept.ends, complete)[{Slice{}, NewAxis{}}]);
  }
  const Tensor done = kept.steps.tensor(doneKey);
  std::vector<bool> open = kept.isSetAtEnds(done);
  open.flip();
  if (std::ranges::count(open, true) == 0) return;
  if (terminated == nullptr) {  // or TorchRL would take every `done` for it
    const bool tellsWhy = truncated != nullptr && sameShape(*truncated, done);
    kept.steps.set(terminatedKey, tellsWhy ? computed(Binary::And, done, computed(Unary::Not, *truncated)) : done);
  }
  for (const Key& key : {truncatedKey, doneKey}) raiseFlag(kept.steps, key, flagsAtEnds(kept.ends, open), done);
  noteMarked(open, losses);
}

void markOwnEnds(KeptSteps& kept, const StepRoles& roles, Losses& losses) {
  const Node before = kept.steps;
  const std::vector<bool> open = whichAreUnfinished(kept);
  std::vector<Key> keys = roles.ends;
  std::erase(keys, roles.terminated);
  const bool endsWithoutReason = !keys.empty();
  if (!roles.truncated.empty() && std::ranges::count(keys, roles.truncated) == 0) keys.push_back(roles.truncated);
  if (std::ranges::count(open, true) == 0 || roles.ends.empty() || stepLeaf(before, roles.ends[0]) == nullptr) return;

  // Where no flag can say "ended, but not terminated", one is added. The last episode needs none.
  const std::string_view usual = split(knownLayouts()[kept.layout().place].names->truncated, ' ').front();
  if (roles.truncated.empty() && !usual.empty() && !(endsWithoutReason && !roles.terminated.empty())) {
    if (std::find(open.begin(), open.end() - 1, true) == open.end() - 1) return;
    keys.push_back({std::string(usual)});
  }
  for (const Key& key : keys)
    raiseFlag(kept.steps, key, flagsAtEnds(kept.ends, open), *stepLeaf(before, roles.ends[0]));
  noteMarked(open, losses);
}

/// Dreamer starts a sequence afresh only there.
void markStarts(KeptSteps& kept, const Key& key) {
  const Tensor isFirst =
      integersByRun(kept.ends, [ends = kept.ends](std::size_t run, std::int64_t row) -> std::int64_t {
        return row == (run == 0 ? 0 : ends[run - 1]) ? 1 : 0;
      });
  raiseFlag(kept.steps, key, isFirst, isFirst);
}

void separateIds(KeptSteps& kept, Losses& losses) {
  const Key key = kept.all.idKey();
  const Node before = kept.steps;
  const Tensor* ids = stepLeaf(before, key);
  std::set<std::optional<std::uint64_t>> seen;
  if (ids == nullptr ||
      std::ranges::all_of(kept.episodes, [&](const Episode& each) { return seen.insert(each.idBits).second; }))
    return;
  const bool holdsAll = isIntegral(ids->dtype()) && highestInteger(ids->dtype()) >= kept.episodes.size();
  const Tensor numbers = castLazily(spreadLike(runNumbers(kept.ends), *ids), holdsAll ? ids->dtype() : DType::Int64);
  kept.steps.set(key, before.at(key).holding(numbers));
  losses.push_back({key, LossKind::Form, "trajectory ids that recur, which are numbered afresh"});
}

}  // namespace

void markBoundaries(KeptSteps& kept, Losses& losses) {
  const std::optional<StepRoles>& roles = kept.layout().roles;
  if (roles) {
    markOwnEnds(kept, *roles, losses);
    if (!roles->first.empty()) markStarts(kept, roles->first);
  } else {
    markTorchRlEnds(kept, losses);
  }
  if (const std::string& named = kept.timeline.options.stepKeys.done; !named.empty()) {
    const Tensor open = flagsAtEnds(kept.ends, whichAreUnfinished(kept));
    if (!std::ranges::all_of(kept.episodes, &Episode::isComplete))
      raiseFlag(kept.steps, findTypedKey(kept.all.root(), named), open, open);
  }
  separateIds(kept, losses);
}

}  // namespace tdscope
