#pragma once
#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "core/dict/tensor_dict.h"

namespace tdscope {

using NodeVisitor = std::function<void(const Key&, const Node&)>;

/// Visits `node` and everything below it, parents first. Keys start with `key`.
void forEachNode(const Node& node, const Key& key, const NodeVisitor& visit);
/// The same, with each lazy stack's stacked views before its members.
void forEachListedNode(const Node& node, const Key& key, const NodeVisitor& visit);

/// A node that has values: a tensor, or a jagged leaf's components in a row.
struct Leaf {
  Key key;
  Tensor values;
};
[[nodiscard]] std::vector<Leaf> leavesOf(const Node& node, const Key& key = {});

/// The same structure over other values, given in the order of leavesOf(). Every dict keeps its device.
[[nodiscard]] TensorDict withLeaves(const TensorDict& dict, const std::vector<Tensor>& values);
/// The same, with every dict labelled `device`. No leaf changes.
[[nodiscard]] TensorDict withDeviceLabel(const TensorDict& dict, const std::string& device);

[[nodiscard]] Totals totalsOf(const Node& node);

}  // namespace tdscope
