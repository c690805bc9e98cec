#include "core/dict/walk.h"

namespace tdscope {
namespace {

void visitFrom(const Node& node, Key& key, const NodeVisitor& visit, bool withStackedViews) {
  visit(key, node);
  const auto* dict = node.as<TensorDict>();
  if (dict == nullptr) return;
  const auto visitAll = [&](std::span<const Entry> entries) {
    for (const Entry& entry : entries) {
      key.push_back(entry.name);
      visitFrom(entry.node, key, visit, withStackedViews);
      key.pop_back();
    }
  };
  if (withStackedViews) visitAll(dict->stackedViews());
  visitAll(dict->entries());
}

TensorDict replaceLeaves(const TensorDict& dict, const std::vector<Tensor>& values, std::size_t& next) {
  TensorDict result(dict.traits());
  result.reserve(dict.entries().size());
  for (const auto& [name, node] : dict.entries()) {
    if (const auto* inner = node.as<TensorDict>()) {
      result.adopt(name, replaceLeaves(*inner, values, next));
    } else if (const auto* jagged = node.as<Jagged>()) {
      result.adopt(name, node.holding(jagged->withValues(values.at(next++))));
    } else {
      result.adopt(name, node.as<Tensor>() != nullptr ? node.holding(values.at(next++)) : node);
    }
  }
  return result;
}

}  // namespace

void forEachNode(const Node& node, const Key& key, const NodeVisitor& visit) {
  Key path = key;
  visitFrom(node, path, visit, false);
}

void forEachListedNode(const Node& node, const Key& key, const NodeVisitor& visit) {
  Key path = key;
  visitFrom(node, path, visit, true);
}

std::vector<Leaf> leavesOf(const Node& node, const Key& key) {
  std::vector<Leaf> leaves;
  if (const auto* dict = node.as<TensorDict>()) leaves.reserve(dict->entries().size());
  forEachNode(node, key, [&](const Key& path, const Node& found) {
    if (const Tensor* values = found.values()) leaves.push_back({path, *values});
  });
  return leaves;
}

TensorDict withLeaves(const TensorDict& dict, const std::vector<Tensor>& values) {
  std::size_t next = 0;
  return replaceLeaves(dict, values, next);
}

TensorDict withDeviceLabel(const TensorDict& dict, const std::string& device) {
  DictTraits traits = dict.traits();
  traits.device = device;
  TensorDict result(traits);
  result.reserve(dict.entries().size());
  for (const auto& [name, node] : dict.entries()) {
    const auto* inner = node.as<TensorDict>();
    result.adopt(name, inner != nullptr ? withDeviceLabel(*inner, device) : node);
  }
  return result;
}

Totals totalsOf(const Node& node) {
  Totals totals;
  if (const auto* dict = node.as<TensorDict>()) {
    for (const Entry& entry : dict->entries()) totals.add(totalsOf(entry.node));
  } else if (const Tensor* values = node.values()) {
    totals = Totals::ofLeaf(values->storage().kind, values->byteSize());
  } else if (node.as<Damaged>() != nullptr) {
    totals.damaged = 1;
  }
  return totals;
}

}  // namespace tdscope
