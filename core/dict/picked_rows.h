#pragma once
#include <memory>
#include <vector>

#include "core/dict/tensor_dict.h"

namespace tdscope {

/// Positions in a batch, counted in C order. They are held as runs, so an episode costs the same however long it is.
class RowPick {
 public:
  /// `stride` is how far apart the positions of a run are.
  explicit RowPick(Shape batchSize, std::int64_t stride = 1);

  void add(std::int64_t first, std::int64_t length);
  [[nodiscard]] std::int64_t count() const;

  /// Those rows of a node of that batch size, along one dimension, with no copy. An entry that does not fit the batch
  /// size becomes damaged.
  [[nodiscard]] Node of(const Node& node) const;
  [[nodiscard]] TensorDict of(const TensorDict& dict) const;
  [[nodiscard]] Tensor of(const Tensor& tensor) const;

  struct Runs;

 private:
  [[nodiscard]] Node byLists(const Node& node) const;

  Shape m_batchSize;
  std::shared_ptr<Runs> m_runs;  // shared with what was picked, so nothing is added after of()
};

}  // namespace tdscope
