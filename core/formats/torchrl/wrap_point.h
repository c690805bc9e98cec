#pragma once
#include <optional>
#include <string>

#include "core/dict/tensor_dict.h"

namespace tdscope {

/// Where a full ring buffer's oldest row is, by its trajectory ids: they rise with time, and so drop at that row. 0 if
/// they never drop. Empty if there are no ids, or they look like no ring. `idKey` is the user's choice, if any. It
/// reads a few thousand ids at most, however many there are.
[[nodiscard]] std::optional<std::int64_t> findWrapPoint(const TensorDict& dict, const std::string& idKey);

/// The leaf of trajectory ids by TorchRL's conventions; empty if there is none.
[[nodiscard]] Key conventionalIdKey(const Node& root);
/// The same leaf, or null.
[[nodiscard]] inline const Tensor* conventionalIds(const Node& root) {
  return root.at(conventionalIdKey(root)).as<Tensor>();
}

}  // namespace tdscope
