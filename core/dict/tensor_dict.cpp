#include "core/dict/tensor_dict.h"

#include <fmt/format.h>

#include "core/dict/dict_body.h"
#include "core/dict/stacked_views.h"

namespace tdscope {

TensorDict::TensorDict(DictTraits traits) : m_body(std::make_shared<Body>(std::move(traits))) {
  (void)elementCount(batchSize());
  m_body->dropStaleNames();
}

TensorDict::TensorDict(const Shape& batchSize, std::initializer_list<Entry> entries)
    : TensorDict(DictTraits{batchSize}) {
  m_body->entries.reserve(entries.size());
  for (const Entry& entry : entries) {
    if (!entry.node.fitsBatch(batchSize)) checkSet({entry.name}, 0, entry.node);
    adopt(entry.name, entry.node);
  }
}

const DictTraits& TensorDict::traits() const {
  static const DictTraits kNone;
  return m_body ? m_body->traits : kNone;
}

TensorDict TensorDict::withTraits(DictTraits traits) const {
  TensorDict changed = *this;
  changed.ownBody().traits = std::move(traits);
  changed.m_body->dropStaleNames();
  return changed;
}

bool TensorDict::isLocked() const { return m_body && m_body->locked; }

TensorDict::Body& TensorDict::ownBody() {
  if (!m_body) {
    m_body = std::make_shared<Body>(DictTraits());
  } else if (m_body.use_count() > 1) {
    m_body = std::make_shared<Body>(*m_body);
  }
  m_body->dropViews();
  return *m_body;
}

TensorDict TensorDict::lazyStack(std::vector<Node> members, std::size_t stackDim) {
  TensorDict stack;
  Body& own = stack.ownBody();
  own.entries.reserve(members.size());
  const DictTraits* first = nullptr;
  for (Node& member : members) {
    own.entries.push_back({std::to_string(own.entries.size()), std::move(member)});
    const Node& added = own.entries.back().node;
    if (added.as<Damaged>() != nullptr) continue;
    const auto* dict = added.as<TensorDict>();
    if (dict == nullptr) throw Error(ErrorKind::Argument, "the members of a lazy stack must be dicts");
    if (first == nullptr) first = &dict->traits();
    if (dict->batchSize() != first->batchSize) {
      throw Error(ErrorKind::Argument, fmt::format("a lazy stack has members of batch sizes {} and {}",
                                                   formatShape(first->batchSize), formatShape(dict->batchSize())));
    }
  }
  own.rehash();
  if (first != nullptr) own.traits = {first->batchSize, first->device};
  Shape& batchSize = own.traits.batchSize;
  if (first == nullptr) stackDim = 0;
  if (stackDim > batchSize.size()) {
    throw Error(ErrorKind::Argument,
                fmt::format("stack_dim {} does not fit members of batch size {}", stackDim, formatShape(batchSize)));
  }
  batchSize.insert(batchSize.begin() + static_cast<std::ptrdiff_t>(stackDim), std::ssize(members));
  (void)elementCount(batchSize);
  own.traits.stackDim = stackDim;
  return stack;
}

std::span<const Entry> TensorDict::entries() const { return m_body ? m_body->entries : std::span<const Entry>(); }

std::optional<std::size_t> TensorDict::placeOf(std::string_view name) const {
  return m_body ? m_body->placeOf(name) : std::nullopt;
}

const Node* TensorDict::child(std::string_view name) const {
  if (const auto place = placeOf(name)) return &m_body->entries[*place].node;
  return isStack() ? stackedDict().child(name) : nullptr;
}

std::span<const Entry> TensorDict::stackedViews() const {
  return isStack() ? stackedDict().entries() : std::span<const Entry>();
}

const TensorDict& TensorDict::stackedDict(bool withUneven) const {
  std::atomic<const TensorDict*>& kept = withUneven ? m_body->unevenViews : m_body->stackedViews;
  const TensorDict* known = kept.load(std::memory_order_acquire);
  if (known != nullptr) return *known;
  // Two threads may both make it, and then use the one that came first.
  auto made = std::make_unique<const TensorDict>(stackSharedKeys(*this, withUneven));
  return kept.compare_exchange_strong(known, made.get()) ? *made.release() : *known;
}

const Node* TensorDict::unevenChild(std::string_view name) const {
  return isStack() && !placeOf(name) ? stackedDict(true).child(name) : child(name);
}

bool TensorDict::adopt(std::string_view name, Node node) { return ownBody().put(name, std::move(node)); }

void TensorDict::reserve(std::size_t entryCount) { ownBody().entries.reserve(entryCount); }

TensorDict TensorDict::transformed(const Shape& batchSize, FunctionRef<Node(const Entry&)> change) const {
  TensorDict result;
  result.m_body = std::make_shared<Body>(traits());
  Body& own = *result.m_body;
  own.traits.batchSize = batchSize;
  own.dropStaleNames();
  own.entries.reserve(entries().size());
  for (const Entry& entry : entries()) {
    try {
      own.entries.push_back({entry.name, entry.node.holding(change(entry))});
    } catch (const Error& error) {
      throw isStack() ? error : underName(error, entry.name);
    }
  }
  if (m_body) own.slots = m_body->slots;
  return result;
}

}  // namespace tdscope
