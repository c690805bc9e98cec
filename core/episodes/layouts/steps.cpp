#include "core/episodes/layouts/steps.h"

#include <mutex>

#include "core/base/error.h"
#include "core/dict/typed_key.h"
#include "core/dict/walk.h"
#include "core/episodes/finder/episodes.h"
#include "core/episodes/layouts/inner_buffers.h"
#include "core/expression/computed.h"
#include "core/expression/exact_integers.h"
#include "core/expression/rearranged.h"
#include "core/formats/torchrl/wrap_point.h"
#include "core/tensor/create.h"
#include "core/tensor/reshape.h"
#include "core/tensor/sources/derived.h"

namespace tdscope {
namespace {

/// `find` runs once, in whichever thread first reads a value that needs it.
StepJumps onFirstUse(std::function<std::vector<StepJump>()> find) {
  struct Found {
    std::mutex mutex;
    std::optional<std::vector<StepJump>> jumps;
  };
  return [found = std::make_shared<Found>(), finder = std::move(find)]() -> const std::vector<StepJump>& {
    const std::lock_guard lock(found->mutex);
    if (!found->jumps) found->jumps = finder();
    return *found->jumps;
  };
}

std::vector<StepJump> jumpsBetweenPieces(const EpisodeList& episodes, std::int64_t stride) {
  std::vector<StepJump> jumps;
  for (std::size_t place = 0; episodes.isJoined() && place < episodes.size(); ++place) {
    const auto pieces = episodes[place].pieces;
    for (std::size_t i = 1; i < pieces.size(); ++i)
      jumps.push_back({pieces[i].first, pieces[i - 1].first + (pieces[i - 1].length - 1) * stride});
  }
  std::ranges::sort(jumps, {}, &StepJump::step);
  return jumps;
}

bool isFlagOrReward(const std::string& name) {
  return name == "done" || name == "terminated" || name == "truncated" || name == "is_init" || name.ends_with("reward");
}

}  // namespace

Steps::Steps(const Dataset& dataset)
    : m_root(resolve(dataset, inTimeOrder(dataset))),
      m_chosen(dataset.options.stepKeys),
      m_layout(dataset.layout),
      m_ring(ringOf(dataset, inTimeOrder(dataset))),
      m_isNumberedByAge(dataset.options.rowChoice.oldestFirst) {
  if (batchSize().empty() || batchSize().size() > 2) {
    throw Error(ErrorKind::Argument,
                "steps need one or two batch dimensions, but the batch size is " +
                    formatShape(dataset.dict().batchSize()) +
                    (batchSize().empty() ? ". It is in no known layout; name its done key or its id key" : ""),
                dataset.path);
  }
  if (batchSize().size() == 2)
    m_timeAxis = dataset.options.timeAxis ? dataset.rows.timeAxis : judgeTimeAxis().value_or(dataset.rows.timeAxis);
}

std::optional<std::size_t> Steps::judgeTimeAxis() const {
  if (mask()) return 1;
  const Tensor* counts = leaf({"step_count"});
  if (counts == nullptr) return endsWithEachRow() ? std::optional<std::size_t>(1) : std::nullopt;
  const Tensor corner = reduced(Reduction::Max, (*counts)[{Slice{0, 16}, Slice{0, 16}}], 2);
  const std::vector<double> values = readReals(corner);
  const auto width = static_cast<std::size_t>(corner.size(1));
  int lean = 0;  // rises along the second dimension, less those along the first
  for (std::size_t i = 0; i < values.size(); ++i)
    lean += (i % width > 0 && values[i] == values[i - 1] + 1 ? 1 : 0) -
            (i >= width && values[i] == values[i - width] + 1 ? 1 : 0);
  return lean == 0 ? std::nullopt : std::optional<std::size_t>(lean > 0 ? 1 : 0);
}

/// True if the first few rows each end with their only done flag, as whole episodes of one length do.
bool Steps::endsWithEachRow() const {
  constexpr std::int64_t kRows = 8;
  const bool mayBeEpisodes =
      m_layout.roles ? !m_layout.roles->endsWithId : m_root.as<TensorDict>()->traits().stackDim == 0;
  const auto flags = mayBeEpisodes && count() > 0 && batchSize()[1] > 1 ? done() : std::nullopt;
  if (!flags) return false;
  const Tensor first = (*flags)[{Slice{0, kRows}}];
  const auto isOne = [](double value) { return value == 1; };
  return std::ranges::all_of(readReals(first[{Slice{}, -1}]), isOne) &&
         std::ranges::all_of(readReals(reduced(Reduction::Sum, first, 1)), isOne);
}

std::optional<std::int64_t> Steps::positionOf(Shape stored) const {
  if (!ravel(stored, batchSize())) return std::nullopt;
  stored[0] = m_ring.ageOf(stored[0]);
  return ravel(stored, batchSize());
}

Shape Steps::storedIndex(std::int64_t position) const {
  Shape index = unravel(position, batchSize());
  index[0] = m_ring.storedRow(index[0]);
  return index;
}

const Tensor* Steps::leaf(const Key& key) const {
  const Node* node = m_root.find(key);
  const Tensor* tensor = node != nullptr ? node->as<Tensor>() : nullptr;
  return tensor != nullptr && tensor->startsWith(batchSize()) ? tensor : nullptr;
}

const Tensor& Steps::chosenLeaf(const std::string& key) const {
  const Key found = findTypedKey(m_root, key);
  (void)m_root.at(found);
  if (const Tensor* tensor = leaf(found)) return *tensor;
  throw Error(ErrorKind::Argument, "is not a tensor with a value for each step", {}, key);
}

std::optional<Tensor> Steps::flag(const Key& key) const {
  const Tensor* values = leaf(key);
  return values != nullptr ? std::optional(reduced(Reduction::Any, *values, batchSize().size())) : std::nullopt;
}

std::optional<Tensor> Steps::anyFlag(const std::vector<Key>& keys) const {
  std::optional<Tensor> any;
  for (const Key& key : keys) {
    if (const auto own = flag(key)) any = any ? computed(Binary::Or, *any, *own) : *own;
  }
  return any;
}

Tensor Steps::lastOfEachId(const Tensor& ids) const {
  if (count() == 0) return zeroBytesTensor(DType::Bool, batchSize());
  const Tensor inTurn = m_timeAxis == 0 ? ids : permuted(ids, {1, 0});
  const Tensor changes = rowsDiffer(inTurn[{Slice{0, -1}}], inTurn[{Slice{1}}], ids.rank());
  const Tensor newest = broadcastTo(fullTensor(DType::Bool, {}, 1), withLeading(inTurn.shape(), 1, {1}));
  const Tensor last = reshaped(concatenated({changes, newest}, DType::Bool), inTurn.shape());
  return m_timeAxis == 0 ? last : permuted(last, {1, 0});
}

std::optional<Tensor> Steps::done() const {
  if (!m_chosen.done.empty()) return reduced(Reduction::Any, chosenLeaf(m_chosen.done), batchSize().size());
  if (const auto& roles = m_layout.roles) {
    const auto ids = roles->endsWithId ? trajectoryIds() : std::nullopt;
    return ids ? lastOfEachId(*ids) : anyFlag(roles->ends);
  }
  if (auto own = flag({"next", "done"})) return own;
  return anyFlag({{"next", "terminated"}, {"next", "truncated"}});
}

// Where a layout records only one of the two reasons, an end that lacks it has the other.

std::optional<Tensor> Steps::terminated() const {
  if (!m_layout.roles) return flag({"next", "terminated"});
  if (auto own = flag(m_layout.roles->terminated)) return own;
  const auto other = m_chosen.done.empty() ? flag(m_layout.roles->truncated) : std::nullopt;
  return other ? std::optional(computed(Unary::Not, *other)) : std::nullopt;
}

std::optional<Tensor> Steps::truncated() const {
  if (!m_layout.roles) return flag({"next", "truncated"});
  if (auto own = flag(m_layout.roles->truncated)) return own;
  const auto other = m_chosen.done.empty() ? flag(m_layout.roles->terminated) : std::nullopt;
  return other ? std::optional(computed(Unary::Not, *other)) : std::nullopt;
}

std::optional<Tensor> Steps::first() const {
  if (m_layout.roles) return flag(m_layout.roles->first);
  if (auto own = flag({"is_init"})) return own;
  const auto hasCounted = flag({"step_count"});
  return hasCounted ? std::optional(computed(Unary::Not, *hasCounted)) : std::nullopt;
}

Key Steps::idKey() const {
  if (!m_chosen.id.empty()) {
    (void)chosenLeaf(m_chosen.id);
    return findTypedKey(m_root, m_chosen.id);
  }
  const Key ownKey = m_layout.roles ? m_layout.roles->id : m_layout.madeId;
  // A collector gives a new id on every row on which one agent of a group is done.
  const Node* next = m_root.find({"next"});
  const auto isGroupsDone = [](const Leaf& each) { return each.key.size() > 1 && each.key.back() == "done"; };
  if (ownKey.empty() && next != nullptr && std::ranges::any_of(leavesOf(*next), isGroupsDone)) return {};
  for (const Key& key : {ownKey.empty() ? conventionalIdKey(m_root) : ownKey, Key{"episode_index"}}) {
    if (leaf(key) != nullptr) return key;
  }
  return {};
}

std::optional<Tensor> Steps::trajectoryIds() const {
  const Tensor* ids = leaf(idKey());
  if (ids == nullptr) return std::nullopt;
  const std::size_t rank = batchSize().size();
  const auto whole = ExactIntegers::of(*ids);
  if (whole && ids->elementCount() == count()) return castLazily(reshaped(*ids, batchSize()), DType::Int64);
  const auto largest = whole ? exactResult(Reduction::Max, *whole, RowGroups::of(ids->shape(), rank)) : std::nullopt;
  return largest ? narrowed(*largest, DType::Int64) : reduced(Reduction::Max, *ids, rank);
}

std::optional<Tensor> Steps::mask() const {
  if (batchSize().size() < 2) return std::nullopt;
  const Tensor* plain = leaf({"mask"});
  const bool marksSteps = plain != nullptr && plain->dtype() == DType::Bool && plain->elementCount() == count();
  return marksSteps ? flag({"mask"}) : flag({"collector", "mask"});
}

std::vector<Key> Steps::rewardKeys() const {
  if (!m_chosen.reward.empty()) {
    (void)chosenLeaf(m_chosen.reward);
    return {findTypedKey(m_root, m_chosen.reward)};
  }
  if (const auto& roles = m_layout.roles)
    return leaf(roles->reward) != nullptr ? std::vector<Key>{roles->reward} : std::vector<Key>();
  for (const Key& key : {Key{"next", "original_reward"}, Key{"next", "reward"}}) {
    if (leaf(key) != nullptr) return {key};
  }
  std::vector<Key> keys;
  if (const Node* next = m_root.find({"next"})) {
    for (const Leaf& each : leavesOf(*next, {"next"})) {
      if (each.key.back() == "reward" && leaf(each.key) != nullptr) keys.push_back(each.key);
    }
  }
  return keys;
}

Key Steps::actionKey() const {
  if (m_layout.roles) return m_layout.roles->action;
  if (m_root.find({"action"}) != nullptr) return {"action"};
  for (const Leaf& each : leavesOf(m_root)) {
    if (each.key.back() == "action" && each.key.front() != "next") return each.key;
  }
  return {};
}

std::vector<StepRoles::Observation> Steps::observations() const {
  std::vector<StepRoles::Observation> found;
  const auto add = [&](const Key& key, const Key& next) {
    const Tensor* now = leaf(key);
    if (now != nullptr) found.push_back({key, leaf(next) != nullptr && sameShape(*leaf(next), *now) ? next : Key()});
  };
  if (m_layout.roles) {
    for (const auto& [key, next] : m_layout.roles->observations) {
      for (const Leaf& each : leavesOf(m_root.at(key)))
        add(joinKeys(key, each.key), next.empty() ? next : joinKeys(next, each.key));
    }
    return found;
  }
  for (const Leaf& each : leavesOf(m_root)) {
    const Key next = joinKeys({"next"}, each.key);
    const bool isNamedSo = each.key.front().starts_with("obs") || each.key.front() == "pixels";
    if (!isFlagOrReward(each.key.back()) && (isNamedSo || leaf(next) != nullptr)) add(each.key, next);
  }
  return found;
}

/// Whether, in a few stretches of the steps, a trajectory id falls or stops with no done flag.
bool Steps::mayInterleave() const {
  constexpr std::int64_t kStretches = 16;
  constexpr std::int64_t kStepsEach = 16384;
  const auto ids = trajectoryIds();
  if (!ids || stride() > 1) return false;
  if (m_timeAxis == 1 || !m_layout.chunkJoins.empty()) return true;
  const auto ends = done();
  const std::int64_t spacing = std::max(count() / kStretches, kStepsEach - 1);
  for (std::int64_t start = 0; start + 1 < count(); start += spacing) {
    const auto stretchOf = [&](const Tensor& all) {
      return readReals(reshaped(all, {count()})[{Slice{start, start + kStepsEach}}]);
    };
    const std::vector<double> own = stretchOf(*ids);
    const std::vector<double> isDone = ends ? stretchOf(*ends) : std::vector<double>(own.size());
    for (std::size_t i = 1; i < own.size(); ++i) {
      if (own[i] < own[i - 1] || (own[i] != own[i - 1] && isDone[i - 1] == 0)) return true;
    }
  }
  return false;
}

StepOrder Steps::order() const {
  if (count() == 0) return {zeroBytesTensor(DType::Bool, batchSize()), stride()};
  std::optional<Tensor> endsHere = done();
  const auto include = [&](const Tensor& more) { endsHere = endsHere ? computed(Binary::Or, *endsHere, more) : more; };
  // With no ids, each track is one run of one id, which its last step ends.
  include(lastOfEachId(trajectoryIds().value_or(zeroBytesTensor(DType::Bool, batchSize()))));
  const auto isStep = mask();
  if (isStep) include(computed(Unary::Not, *isStep));
  Tensor isFirst = rotated(*endsHere, stride());
  if (isStep) isFirst = computed(Binary::Or, isFirst, computed(Unary::Not, *isStep));
  if (const auto flagged = m_layout.roles ? first() : std::nullopt) isFirst = computed(Binary::Or, isFirst, *flagged);
  if (!mayInterleave()) return {isFirst, stride()};
  return {isFirst, stride(),
          onFirstUse([steps = *this] { return jumpsBetweenPieces(findEpisodes(steps), steps.stride()); })};
}

std::optional<StepOrder> stepOrderOf(const Dataset& dataset, RowChoice rows) {
  const Shape& batchSize = dataset.dict().batchSize();
  if (batchSize.empty()) return std::nullopt;
  const Steps steps(dataset);
  StepOrder order = steps.order();
  const std::int64_t shift =
      rows.oldestFirst ? 0
                       : ringOf(dataset, inTimeOrder(dataset)).oldestRow * elementCount(withLeading(batchSize, 1, {}));
  order.isFirst = rotated(order.isFirst, shift);
  if (order.jumps && shift > 0) {
    order.jumps = onFirstUse([byAge = order.jumps, shift, count = steps.count()] {
      std::vector<StepJump> stored = byAge();
      for (StepJump& jump : stored) jump = {(jump.step + shift) % count, (jump.previous + shift) % count};
      std::ranges::sort(stored, {}, &StepJump::step);
      return stored;
    });
  }
  if (rows.filledOnly) return order;
  const Tensor unfilled = broadcastTo(fullTensor(DType::Bool, {}, 1), {elementCount(batchSize) - steps.count()});
  order.isFirst = reshaped(concatenated({order.isFirst, unfilled}, DType::Bool), batchSize);
  return order;
}

Evaluated evaluateOverRows(std::string_view expression, const Dataset& dataset, RowChoice rows, bool mayBeText) {
  const TensorDict dict = *resolve(dataset, {.rows = rows}).as<TensorDict>();
  const auto order = [&] { return stepOrderOf(dataset, rows); };
  return mayBeText ? evaluateToShow(expression, dict, order) : evaluate(expression, dict, order);
}

Evaluated evaluateOverCapacity(std::string_view expression, const Dataset& dataset) {
  return evaluate(
      expression, dataset.dict(), [&] { return stepOrderOf(dataset, kWholeCapacity); },
      [&](const Tensor& values) { return *applySelection(dataset, {}, values).values(); });
}

TensorDict withDerivedEntry(const Dataset& dataset, std::string_view definition) {
  return withDerived(
      dataset.dict(), definition, [&] { return stepOrderOf(dataset, kWholeCapacity); },
      [&](const Tensor& values) {
        return *applySelection(dataset, {}, withRowsOfItsBuffer(dataset, values)).values();
      });
}

Tensor withoutOneStep(const Steps& steps, const Tensor& values, bool isLater) {
  Index index(steps.timeAxis(), Slice{});
  index.emplace_back(isLater ? Slice{1} : Slice{0, -1});
  return values[index];
}

}  // namespace tdscope
