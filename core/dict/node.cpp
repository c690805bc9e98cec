
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/dict/tensor_dict.h"

namespace tdscope {

NodeKind Node::kind() const {
  if (const auto* dict = as<TensorDict>()) return dict->isStack() ? NodeKind::Stack : NodeKind::Dict;
  if (as<Tensor>() != nullptr) return NodeKind::Tensor;
  if (as<Jagged>() != nullptr) return NodeKind::Jagged;
  if (as<Value>() != nullptr) return NodeKind::Value;
  return as<Opaque>() != nullptr ? NodeKind::Opaque : NodeKind::Damaged;
}

const Tensor* Node::values() const {
  const auto* jagged = as<Jagged>();
  return jagged != nullptr ? &jagged->values() : as<Tensor>();
}

std::optional<Shape> Node::shape() const {
  if (const auto* tensor = as<Tensor>()) return tensor->shape();
  if (const auto* dict = as<TensorDict>()) return dict->batchSize();
  if (const auto* jagged = as<Jagged>()) return Shape{jagged->count()};
  return std::nullopt;
}

const Attributes& Node::attributes() const {
  const auto* dict = as<TensorDict>();
  return dict != nullptr ? dict->traits().attributes : m_attributes;
}

Node Node::withAttributes(const Attributes& more) const {
  if (!more) return *this;
  if (const auto* dict = as<TensorDict>()) {
    DictTraits traits = dict->traits();
    traits.attributes = joinedAttributes(traits.attributes, more);
    return dict->withTraits(std::move(traits));
  }
  Node leaf = *this;
  leaf.m_attributes = joinedAttributes(m_attributes, more);
  return leaf;
}

bool Node::fitsBatch(const Shape& batchSize) const {
  if (const auto* tensor = as<Tensor>()) return tensor->startsWith(batchSize);
  if (const auto* dict = as<TensorDict>()) return startsWith(dict->batchSize(), batchSize);
  const auto* jagged = as<Jagged>();
  return jagged == nullptr || batchSize.empty() || batchSize.front() == jagged->count();
}

void Node::throwIfDamaged() const {
  if (const auto* damaged = as<Damaged>()) throw Error(ErrorKind::Format, damaged->error);
}

const Node* Node::find(const Key& key) const {
  const Node* node = this;
  for (const std::string& name : key) {
    if (node->as<Damaged>() != nullptr) break;
    const auto* dict = node->as<TensorDict>();
    node = dict != nullptr ? dict->child(name) : nullptr;
    if (node == nullptr) break;
  }
  return node;
}

const Node& Node::at(const Key& key) const {
  if (const Node* node = find(key)) return *node;
  const Node* uneven = this;
  for (const std::string& name : key) {
    const auto* dict = uneven != nullptr ? uneven->as<TensorDict>() : nullptr;
    uneven = dict != nullptr ? dict->unevenChild(name) : nullptr;
  }
  if (uneven != nullptr) return *uneven;
  Key known = key;
  while (find(known) == nullptr) known.pop_back();
  const std::string place = known.empty() ? "the root" : formatKey(known);
  const auto* dict = find(known)->as<TensorDict>();
  if (dict == nullptr)
    throw Error(ErrorKind::NoSuchKey, "no such key; " + place + " is not a dict", {}, formatKey(key));
  constexpr std::size_t kMostListed = 12;
  std::vector<std::string> names;
  for (const Entry& entry : dict->entries()) {
    names.push_back(names.size() < kMostListed ? formatKey({entry.name}) : "...");
    if (names.size() > kMostListed) break;
  }
  throw Error(ErrorKind::NoSuchKey,
              "no such key; " + place + " has " + (names.empty() ? "no entries" : join(names, ", ")), {},
              formatKey(key));
}

}  // namespace tdscope
