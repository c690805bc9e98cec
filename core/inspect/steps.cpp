#include "core/inspect/steps.h"

#include "core/analysis/sample_values.h"
#include "core/base/error.h"
#include "core/dict/typed_key.h"
#include "core/dict/walk.h"
#include "core/expression/computed.h"
#include "core/expression/exact_integers.h"
#include "core/formats/torchrl/ring_seam.h"
#include "core/tensor/derived.h"

namespace tdscope {
namespace {

const Selection kFilledInOrder{.filledOnly = true, .oldestFirst = true};

}  // namespace

Steps::Steps(const Dataset& dataset)
    : m_root(resolve(dataset, kFilledInOrder)),
      m_chosen(dataset.options.stepKeys),
      m_ring(ringOf(dataset, kFilledInOrder)) {
  if (batchSize().empty() || batchSize().size() > 2) {
    throw Error(
        ErrorKind::Argument,
        "steps need one or two batch dimensions, but the batch size is " + formatShape(dataset.dict().batchSize()),
        dataset.path);
  }
  if (batchSize().size() == 2)
    m_timeAxis = dataset.options.timeAxis ? dataset.rows.timeAxis : judgeTimeAxis().value_or(dataset.rows.timeAxis);
}

std::optional<std::size_t> Steps::judgeTimeAxis() const {
  if (mask()) return 1;
  const Tensor* counts = leaf({"step_count"});
  if (counts == nullptr) return std::nullopt;
  const Tensor corner = reduced(Reduction::Max, (*counts)[{Slice{0, 16}, Slice{0, 16}}], 2);
  const std::vector<double> values = sampleValues(corner, 1);
  const auto width = static_cast<std::size_t>(corner.size(1));
  int lean = 0;  // rises along the second dimension, less those along the first
  for (std::size_t i = 0; i < values.size(); ++i)
    lean += (i % width > 0 && values[i] == values[i - 1] + 1 ? 1 : 0) -
            (i >= width && values[i] == values[i - width] + 1 ? 1 : 0);
  return lean == 0 ? std::nullopt : std::optional<std::size_t>(lean > 0 ? 1 : 0);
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

std::optional<Tensor> Steps::done() const {
  if (!m_chosen.done.empty()) return reduced(Reduction::Any, chosenLeaf(m_chosen.done), batchSize().size());
  if (auto own = flag({"next", "done"})) return own;
  const auto terminated = flag({"next", "terminated"});
  const auto truncated = flag({"next", "truncated"});
  return terminated && truncated ? computed(Binary::Or, *terminated, *truncated)
                                 : (terminated ? terminated : truncated);
}

std::optional<Tensor> Steps::trajectoryIds() const {
  const Tensor* ids = !m_chosen.id.empty() ? &chosenLeaf(m_chosen.id) : conventionalIds(m_root);
  if (ids != nullptr && !ids->startsWith(batchSize())) ids = nullptr;
  // A collector gives a new id on every row on which one agent of a group is done.
  const Node* next = m_root.find({"next"});
  const auto isGroupsDone = [](const Leaf& each) { return each.key.size() > 1 && each.key.back() == "done"; };
  if (ids == nullptr || (m_chosen.id.empty() && next != nullptr && std::ranges::any_of(leavesOf(*next), isGroupsDone)))
    return std::nullopt;
  const std::size_t rank = batchSize().size();
  const auto whole = ExactIntegers::of(*ids);
  if (whole && ids->elementCount() == count()) return castLazily(reshaped(*ids, batchSize()), DType::Int64);
  const auto largest = whole ? exactResult(Reduction::Max, *whole, rank) : std::nullopt;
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

}  // namespace tdscope
