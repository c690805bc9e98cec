#pragma once
#include "core/dict/dataset.h"
#include "core/expression/expression.h"

namespace tdscope {

/// A dataset's filled rows, oldest first, as the steps of reinforcement learning. They run in tracks: one, or one for
/// each environment, or one for each row where time runs along the second dimension.
class Steps {
 public:
  /// May read a few values, to learn which way time runs. Throws Error unless there are one or two batch dimensions.
  /// A dataset in another layout goes through stepsOf() first.
  explicit Steps(const Dataset& dataset);

  [[nodiscard]] const Node& root() const { return m_root; }
  [[nodiscard]] const Shape& batchSize() const { return m_root.as<TensorDict>()->batchSize(); }
  [[nodiscard]] std::size_t timeAxis() const { return m_timeAxis; }
  [[nodiscard]] std::int64_t count() const { return elementCount(batchSize()); }
  [[nodiscard]] bool hasWrapped() const { return m_ring.oldestRow != 0; }
  /// How far apart, in C order, a step and the next of its track are.
  [[nodiscard]] std::int64_t stride() const { return batchSize().size() == 2 && m_timeAxis == 0 ? batchSize()[1] : 1; }
  /// The batch indices at which a step is stored.
  [[nodiscard]] Shape storedIndex(std::int64_t position) const;
  /// Those by which the user knows it.
  [[nodiscard]] Shape numberedIndex(std::int64_t position) const {
    return m_isNumberedByAge ? unravel(position, batchSize()) : storedIndex(position);
  }
  /// Null unless the key holds a tensor with a value for each step.
  [[nodiscard]] const Tensor* leaf(const Key& key) const;

  [[nodiscard]] const StepLayout& layout() const { return m_layout; }
  /// The position of the step that is stored at these batch indices; empty if there is none.
  [[nodiscard]] std::optional<std::int64_t> positionOf(Shape stored) const;

  // As the user set them, or else where the layout has them. Each is a tensor of the batch size, if the data has it.

  [[nodiscard]] std::optional<Tensor> done() const;
  /// These two mean something only where done() is true.
  [[nodiscard]] std::optional<Tensor> terminated() const;
  [[nodiscard]] std::optional<Tensor> truncated() const;
  /// True on the first step of each episode, where the data records that.
  [[nodiscard]] std::optional<Tensor> first() const;
  /// Whether any element at that key is true.
  [[nodiscard]] std::optional<Tensor> flag(const Key& key) const;
  /// As int64, whose bits also hold any uint64, or else as float64.
  [[nodiscard]] std::optional<Tensor> trajectoryIds() const;
  /// Where those are; empty if there are none.
  [[nodiscard]] Key idKey() const;
  /// False in the padding.
  [[nodiscard]] std::optional<Tensor> mask() const;
  [[nodiscard]] std::vector<Key> rewardKeys() const;
  /// A leaf or a dict; empty if there is none.
  [[nodiscard]] Key actionKey() const;
  /// Each leaf that is observed, with the one that has what followed, if that is stored.
  [[nodiscard]] std::vector<StepRoles::Observation> observations() const;
  /// For expressions over root(). It reads a few trajectory ids.
  [[nodiscard]] StepOrder order() const;

 private:
  [[nodiscard]] std::optional<std::size_t> judgeTimeAxis() const;
  [[nodiscard]] bool endsWithEachRow() const;
  [[nodiscard]] bool mayInterleave() const;
  [[nodiscard]] std::optional<Tensor> anyFlag(const std::vector<Key>& keys) const;
  [[nodiscard]] Tensor lastOfEachId(const Tensor& ids) const;
  [[nodiscard]] const Tensor& chosenLeaf(const std::string& key) const;

  Node m_root;
  StepKeys m_chosen;
  StepLayout m_layout;
  Ring m_ring;
  bool m_isNumberedByAge;
  std::size_t m_timeAxis = 0;
};

/// For expressions over these rows of the dataset. Empty if it has no batch size.
[[nodiscard]] std::optional<StepOrder> stepOrderOf(const Dataset& dataset, RowChoice rows);
/// evaluate() over those rows.
[[nodiscard]] Evaluated evaluateOverRows(std::string_view expression, const Dataset& dataset, RowChoice rows,
                                         bool mayBeText = false);

/// The same over all rows as they are stored, but with indices that count the rows as the dataset was opened.
[[nodiscard]] Evaluated evaluateOverCapacity(std::string_view expression, const Dataset& dataset);
/// withDerived() in that way.
[[nodiscard]] TensorDict withDerivedEntry(const Dataset& dataset, std::string_view definition);

/// Of all steps but the last of each track or, if `isLater`, all but the first.
[[nodiscard]] Tensor withoutOneStep(const Steps& steps, const Tensor& values, bool isLater);

}  // namespace tdscope
