#include "core/dict/tensor_dict.h"

#include <fmt/core.h>

#include <array>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/dict/stacked_views.h"

namespace tdscope {

struct TensorDict::Entries {
  std::vector<Entry> list;
  std::unordered_map<std::string, std::size_t> places;
};

struct TensorDict::StackedViews {
  std::once_flag once;
  TensorDict dict;
};

TensorDict::TensorDict(DictTraits traits) : m_traits(std::move(traits)) { (void)elementCount(m_traits.batchSize); }

TensorDict TensorDict::lazyStack(std::vector<Node> members, std::size_t stackDim) {
  const TensorDict* first = nullptr;
  for (const Node& member : members) {
    if (member.as<Damaged>() != nullptr) continue;
    const auto* dict = member.as<TensorDict>();
    if (dict == nullptr) throw Error(ErrorKind::Argument, "the members of a lazy stack must be dicts");
    if (first == nullptr) first = dict;
    if (dict->batchSize() != first->batchSize()) {
      throw Error(ErrorKind::Argument, fmt::format("a lazy stack has members of batch sizes {} and {}",
                                                   formatShape(first->batchSize()), formatShape(dict->batchSize())));
    }
  }
  Shape batchSize = first != nullptr ? first->batchSize() : Shape();
  if (first == nullptr) stackDim = 0;
  if (stackDim > batchSize.size()) {
    throw Error(ErrorKind::Argument,
                fmt::format("stack_dim {} does not fit members of batch size {}", stackDim, formatShape(batchSize)));
  }
  batchSize.insert(batchSize.begin() + static_cast<std::ptrdiff_t>(stackDim), std::ssize(members));
  TensorDict stack(
      {.batchSize = batchSize, .device = first != nullptr ? first->device() : std::nullopt, .stackDim = stackDim});
  for (std::size_t i = 0; i < members.size(); ++i) stack.adopt(std::to_string(i), std::move(members[i]));
  return stack;
}

const std::vector<Entry>& TensorDict::entries() const {
  static const std::vector<Entry> kNone;
  return m_entries ? m_entries->list : kNone;
}

std::optional<std::size_t> TensorDict::placeOf(const std::string& name) const {
  if (!m_entries) return std::nullopt;
  const auto place = m_entries->places.find(name);
  return place == m_entries->places.end() ? std::nullopt : std::optional(place->second);
}

const Node* TensorDict::child(const std::string& name) const {
  const auto place = placeOf(name);
  if (place) return &m_entries->list[*place].node;
  return m_stackedViews ? stackedDict().child(name) : nullptr;
}

const std::vector<Entry>& TensorDict::stackedViews() const {
  return m_stackedViews ? stackedDict().entries() : TensorDict().entries();
}

const TensorDict& TensorDict::stackedDict() const {
  std::call_once(m_stackedViews->once, [this] { m_stackedViews->dict = stackSharedKeys(*this); });
  return m_stackedViews->dict;
}

void TensorDict::set(const Key& key, Node node) {
  if (key.empty()) throw Error(ErrorKind::Argument, "a key needs at least one name");
  setFrom(key, 0, std::move(node));
}

void TensorDict::setFrom(const Key& key, std::size_t depth, Node node) {
  const auto refuse = [&](const std::string& cause) { return Error(ErrorKind::Argument, cause, {}, formatKey(key)); };
  const std::string& name = key[depth];
  const bool last = depth + 1 == key.size();
  const Node* existing = child(name);
  if (isStack() && (last || !placeOf(name))) throw refuse("a lazy stack holds only its members");
  if (last) {
    const auto shape = node.shape();
    const bool fits =
        !shape || startsWith(*shape, batchSize()) || (node.as<Jagged>() != nullptr && startsWith(batchSize(), *shape));
    if (!fits) {
      throw refuse(
          fmt::format("shape {} does not start with the batch size {}", formatShape(*shape), formatShape(batchSize())));
    }
    return adopt(name, std::move(node));
  }
  if (existing != nullptr && existing->as<TensorDict>() == nullptr) throw refuse("'" + name + "' is not a dict");
  TensorDict inner = existing != nullptr ? *existing->as<TensorDict>() : TensorDict(DictTraits{batchSize(), device()});
  inner.setFrom(key, depth + 1, std::move(node));
  adopt(name, std::move(inner));
}

void TensorDict::adopt(std::string name, Node node) {
  if (!m_entries) {
    m_entries = std::make_shared<Entries>();
  } else if (m_entries.use_count() > 1) {
    m_entries = std::make_shared<Entries>(*m_entries);
  }
  if (isStack()) m_stackedViews = std::make_shared<StackedViews>();
  const auto [place, isNew] = m_entries->places.try_emplace(name, m_entries->list.size());
  if (isNew) {
    m_entries->list.push_back({std::move(name), std::move(node)});
  } else {
    m_entries->list[place->second].node = std::move(node);
  }
}

std::string_view kindName(NodeKind kind) {
  constexpr std::array kNames{"dict", "stack", "tensor", "jagged", "value", "opaque", "damaged"};
  return kNames[static_cast<std::size_t>(kind)];
}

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
  Key known = key;
  while (find(known) == nullptr) known.pop_back();
  const std::string place = known.empty() ? "the root" : formatKey(known);
  const auto* dict = find(known)->as<TensorDict>();
  if (dict == nullptr) throw Error(ErrorKind::Argument, "no such key; " + place + " is not a dict", {}, formatKey(key));
  constexpr std::size_t kMostListed = 12;
  std::vector<std::string> names;
  for (const Entry& entry : dict->entries()) {
    names.push_back(names.size() < kMostListed ? formatKey({entry.name}) : "...");
    if (names.size() > kMostListed) break;
  }
  throw Error(ErrorKind::Argument,
              "no such key; " + place + " has " + (names.empty() ? "no entries" : join(names, ", ")), {},
              formatKey(key));
}

}  // namespace tdscope
