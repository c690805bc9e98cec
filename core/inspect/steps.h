#pragma once
#include "core/dict/dataset.h"

namespace tdscope {

/// A dataset's filled rows, oldest first, as the steps of reinforcement learning. They run in tracks: one, or one for
/// each environment, or one for each row where time runs along the second dimension.
class Steps {
 public:
  /// May read a few values, to learn which way time runs. Throws Error unless there are one or two batch dimensions.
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
  /// Null unless the key holds a tensor with a value for each step.
  [[nodiscard]] const Tensor* leaf(const Key& key) const;

  // As the user set them, or else by TorchRL's conventions. Each is a tensor of the batch size, if the data has it.

  [[nodiscard]] std::optional<Tensor> done() const;
  /// Whether any element at that key is true.
  [[nodiscard]] std::optional<Tensor> flag(const Key& key) const;
  /// As int64, whose bits also hold any uint64, or else as float64.
  [[nodiscard]] std::optional<Tensor> trajectoryIds() const;
  /// False in the padding.
  [[nodiscard]] std::optional<Tensor> mask() const;
  [[nodiscard]] std::vector<Key> rewardKeys() const;

 private:
  [[nodiscard]] std::optional<std::size_t> judgeTimeAxis() const;
  [[nodiscard]] const Tensor& chosenLeaf(const std::string& key) const;

  Node m_root;
  StepKeys m_chosen;
  Ring m_ring;
  std::size_t m_timeAxis = 0;
};

}  // namespace tdscope
