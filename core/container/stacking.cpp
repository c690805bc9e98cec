#include "core/container/stacking.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/dict/stack_nodes.h"
#include "core/tensor/reshape.h"

namespace tdscope {
namespace {

/// A key that only `first` has is found later, when it is looked up.
void checkFitsFirst(const TensorDict& dict, const TensorDict& first) {
  if (dict.batchSize() != first.batchSize()) {
    throw Error(ErrorKind::Argument, fmt::format("batch sizes {} and {} cannot be stacked",
                                                 formatShape(first.batchSize()), formatShape(dict.batchSize())));
  }
  for (const Entry& entry : dict.entries()) {
    if (first.child(entry.name) == nullptr)
      throw Error(ErrorKind::Argument, "not every dict has this key", {}, formatKey({entry.name}));
  }
}

}  // namespace

TensorDict stack(std::span<const TensorDict> dicts, std::size_t dimension) {
  if (dicts.empty()) throw Error(ErrorKind::Argument, "there is nothing to stack");
  if (std::ranges::any_of(dicts, &TensorDict::isStack)) {
    std::vector<TensorDict> dense;
    for (const TensorDict& dict : dicts) dense.push_back(densified(dict));
    return stack(dense, dimension);
  }
  const TensorDict& first = dicts.front();
  checkDimension(dimension, first.batchSize().size() + 1);
  for (const TensorDict& dict : dicts) checkFitsFirst(dict, first);
  Shape batchSize = first.batchSize();
  batchSize.insert(batchSize.begin() + static_cast<std::ptrdiff_t>(dimension), std::ssize(dicts));
  return first.transformed(batchSize, [&](const Entry& entry) -> Node {
    std::vector<Node> nodes;
    nodes.reserve(dicts.size());
    for (const TensorDict& dict : dicts) {
      const Node* node = dict.child(entry.name);
      if (node == nullptr) throw Error(ErrorKind::Argument, "not every dict has this key");
      nodes.push_back(*node);
    }
    Node stacked = stackNodes(std::move(nodes), dimension, first.batchSize());
    if (const auto* inner = stacked.as<TensorDict>()) return densified(*inner);
    return stacked;
  });
}

TensorDict lazyStack(std::span<const TensorDict> dicts, std::size_t dimension) {
  return TensorDict::lazyStack({dicts.begin(), dicts.end()}, dimension);
}

TensorDict densified(const TensorDict& dict) {
  if (!dict.isStack()) return dict;
  if (dict.entries().empty()) return TensorDict({dict.batchSize(), dict.device()});
  std::vector<TensorDict> members;
  for (const Entry& entry : dict.entries()) {
    const auto* member = entry.node.as<TensorDict>();
    if (member == nullptr) throw Error(ErrorKind::Argument, "member " + entry.name + " of the stack is damaged");
    members.push_back(*member);
  }
  return stack(members, *dict.traits().stackDim);
}

}  // namespace tdscope
