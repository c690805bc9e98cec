// TensorDict's members that go by nested key. On a lazy stack they apply to every member.

#include <fmt/format.h>

#include "core/dict/dict_body.h"
#include "core/dict/node_index.h"
#include "core/dict/stack_nodes.h"

namespace tdscope {
namespace {

[[noreturn]] void refuse(const Key& key, const std::string& cause, ErrorKind kind = ErrorKind::Argument) {
  throw Error(kind, cause, {}, formatKey(key));
}

[[noreturn]] void refuseLocked(const Key& key) { refuse(key, "the dict is locked", ErrorKind::Refused); }

/// Calls `visit` with each member of a lazy stack and its share of `node`.
template <typename Members, typename Visit>
void forEachShare(Members& members, std::size_t stackDim, const Node& node, const Visit& visit) {
  const auto* value = node.as<Value>();
  const bool isShared = value != nullptr ? value->role != DataRole::PerRow : !node.shape();
  Index index(stackDim + 1, Slice{});
  for (std::size_t i = 0; i < members.size(); ++i) {
    index.back() = static_cast<std::int64_t>(i);
    if (auto* member = members[i].node.template as<TensorDict>())
      visit(*member, isShared ? node : indexNode(node, index));
  }
}

}  // namespace

TensorDict::Reached TensorDict::reach(const Key& key, std::size_t depth) const {
  const TensorDict* dict = this;
  for (; depth < key.size() && !dict->isStack(); ++depth) {
    const auto place = dict->placeOf(key[depth]);
    if (!place) break;
    const Node& node = dict->entries()[*place].node;
    if (depth + 1 == key.size() || node.as<TensorDict>() == nullptr) return {dict, depth, &node};
    dict = node.as<TensorDict>();
  }
  return {dict, depth, nullptr};
}

bool TensorDict::containsFrom(const Key& key, std::size_t depth, bool leafOnly) const {
  const auto [dict, at, node] = reach(key, depth);
  if (node != nullptr) return at + 1 == key.size() && (!leafOnly || node->as<TensorDict>() == nullptr);
  if (at == key.size() || !dict->isStack() || dict->entries().empty()) return false;
  return std::ranges::all_of(dict->entries(), [&, from = at](const Entry& member) {
    return member.node.as<TensorDict>() != nullptr && member.node.as<TensorDict>()->containsFrom(key, from, leafOnly);
  });
}

Node TensorDict::getFrom(const Key& key, std::size_t depth) const {
  const auto [dict, at, node] = reach(key, depth);
  if (node != nullptr && at + 1 == key.size()) return *node;
  if (key.empty()) return *this;
  if (node != nullptr) refuse(key, "no such key; '" + key[at] + "' is not a dict");
  if (!dict->isStack() || dict->entries().empty()) refuse(key, "no such key");
  std::vector<Node> shares;
  shares.reserve(dict->entries().size());
  const Shape* batchSize = nullptr;
  for (const Entry& entry : dict->entries()) {
    const auto* member = entry.node.as<TensorDict>();
    if (member == nullptr) refuse(key, "member " + entry.name + " of the stack is damaged");
    const Reached own = member->reach(key, at);
    batchSize = &own.dict->batchSize();
    const bool isFound = own.node != nullptr && own.depth + 1 == key.size();
    shares.push_back(isFound ? *own.node : member->getFrom(key, at));  // which goes through a further stack, or throws
  }
  try {
    return stackNodes(std::move(shares), *dict->traits().stackDim, *batchSize);
  } catch (const Error& error) {
    throw error.atKey(formatKey(key));
  }
}

Tensor TensorDict::tensor(const Key& key) const {
  Node node = get(key);
  if (node.as<Tensor>() == nullptr) refuse(key, fmt::format("a tensor is needed, not a {}", kindName(node.kind())));
  return std::move(*node.as<Tensor>());
}

void TensorDict::checkSet(const Key& key, std::size_t depth, const Node& node) const {
  const auto [dict, at, existing] = reach(key, depth);
  if (existing != nullptr && at + 1 < key.size()) refuse(key, "'" + key[at] + "' is not a dict");
  if (dict->isLocked()) refuseLocked(key);
  if (!node.fitsBatch(dict->batchSize())) {
    refuse(key, fmt::format("shape {} does not start with the batch size {}", formatShape(node.shape().value()),
                            formatShape(dict->batchSize())));
  }
  if (!dict->isStack()) return;
  // What fits the stack fits each member, unless the member has something of its own on the way.
  const auto fitsWithoutCheck = [&, from = at](const Entry& entry) {
    const auto* member = entry.node.as<TensorDict>();
    if (member == nullptr) return true;
    const Reached own = member->reach(key, from);
    return (own.node == nullptr || own.depth + 1 == key.size()) && !own.dict->isLocked() && !own.dict->isStack() &&
           own.dict->batchSize().size() == member->batchSize().size();
  };
  const std::span<const Entry> members = dict->entries();
  if (node.as<Tensor>() != nullptr && std::ranges::all_of(members, fitsWithoutCheck)) return;
  forEachShare(members, *dict->traits().stackDim, node,
               [&, from = at](const TensorDict& member, const Node& share) { member.checkSet(key, from, share); });
}

void TensorDict::setFrom(const Key& key, std::size_t depth, Node node) {
  Body* body = &ownBody();
  for (; !body->traits.stackDim && depth + 1 < key.size(); ++depth) body = &body->childDict(key[depth]).ownBody();
  if (body->traits.stackDim) {
    forEachShare(body->entries, *body->traits.stackDim, node,
                 [&](TensorDict& member, Node share) { member.setFrom(key, depth, std::move(share)); });
  } else {
    body->put(key.back(), std::move(node));
  }
}

void TensorDict::set(const Key& key, Node node) {
  if (key.empty()) throw Error(ErrorKind::Argument, "a key needs at least one name");
  checkSet(key, 0, node);
  setFrom(key, 0, std::move(node));
}

void TensorDict::eraseFrom(const Key& key, std::size_t depth) {
  const auto [found, at, node] = reach(key, depth);
  const bool mayHoldKey = node != nullptr ? at + 1 == key.size() : found->isStack();
  if (!mayHoldKey) return;
  if (found->isLocked()) refuseLocked(key);
  Body* body = &ownBody();
  for (; depth < at; ++depth) body = &body->childDict(key[depth]).ownBody();
  if (!body->traits.stackDim) {
    body->remove(*body->placeOf(key.back()));
    return;
  }
  for (Entry& entry : body->entries) {
    if (auto* member = entry.node.as<TensorDict>()) member->eraseFrom(key, depth);
  }
}

void TensorDict::erase(const Key& key) {
  if (key.empty() || !reach(key, 0).dict->isStack()) {
    eraseFrom(key, 0);
    return;
  }
  TensorDict changed = *this;  // one locked member must not leave the others changed
  changed.eraseFrom(key, 0);
  *this = std::move(changed);
}

void TensorDict::setLocked(bool locked) {
  Body& body = ownBody();
  body.locked = locked;
  for (Entry& entry : body.entries) {
    if (auto* inner = entry.node.as<TensorDict>()) inner->setLocked(locked);
  }
}

}  // namespace tdscope
