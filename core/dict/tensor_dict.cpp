#include "core/dict/tensor_dict.h"

#include <fmt/core.h>

#include <array>
#include <charconv>

#include "core/dict/dict_body.h"
#include "core/dict/stacked_views.h"

namespace tdscope {

TensorDict::TensorDict(DictTraits traits) : m_head(makeRecycled<Body>(std::move(traits))) {
  (void)elementCount(batchSize());
}

TensorDict::TensorDict(const Shape& batchSize, std::initializer_list<Entry> entries)
    : m_head(makeRecycled<Body>(batchSize, noTraits())) {
  (void)elementCount(batchSize);
  for (const Entry& entry : entries) {
    if (!entry.node.fitsBatch(batchSize)) checkSet({entry.name}, 0, entry.node);
    adopt(entry.name, entry.node);
  }
}

const DictTraits& TensorDict::noTraits() {
  static const DictTraits kNone;
  return kNone;
}

TensorDict TensorDict::lazyStack(std::vector<Node> members, std::size_t stackDim) {
  return lazyStack(members.size(), stackDim, [&](std::size_t i) { return std::move(members[i]); });
}

TensorDict TensorDict::lazyStack(std::size_t count, std::size_t stackDim, FunctionRef<Node(std::size_t)> member) {
  TensorDict stack;
  Body& own = stack.ownBody();
  own.entries.reserve(count);
  const DictTraits* first = nullptr;
  for (std::size_t i = 0; i < count; ++i) {
    std::array<char, 20> digits{};
    const char* end = std::to_chars(digits.begin(), digits.end(), i).ptr;
    const Node& added = own.entries.emplaceMade([&] { return Entry{{digits.cbegin(), end}, member(i)}; }).node;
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
  batchSize.insert(batchSize.begin() + stackDim, static_cast<std::int64_t>(count));
  (void)elementCount(batchSize);
  own.traits.stackDim = stackDim;
  return stack;
}

std::span<const Entry> TensorDict::entries() const { return m_head ? body()->entries : std::span<const Entry>(); }

std::optional<std::size_t> TensorDict::placeOf(std::string_view name) const {
  const std::size_t place = m_head ? body()->placeOf(name) : Body::kAbsent;
  return place == Body::kAbsent ? std::nullopt : std::optional(place);
}

const Node* TensorDict::child(std::string_view name) const {
  if (!m_head) return nullptr;
  if (const std::size_t place = body()->placeOf(name); place != Body::kAbsent) return &body()->entries[place].node;
  return isStack() ? stackedDict().child(name) : nullptr;
}

std::span<const Entry> TensorDict::stackedViews() const {
  return isStack() ? stackedDict().entries() : std::span<const Entry>();
}

const TensorDict& TensorDict::stackedDict() const {
  const TensorDict* known = body()->stackedViews.load(std::memory_order_acquire);
  if (known != nullptr) return *known;
  // Two threads may both make it, and then use the one that came first.
  auto made = std::make_unique<const TensorDict>(stackSharedKeys(*this));
  return body()->stackedViews.compare_exchange_strong(known, made.get()) ? *made.release() : *known;
}

bool TensorDict::adopt(std::string_view name, Node node) {
  Body& own = ownBody();
  const std::size_t place = own.placeOf(name);
  place == Body::kAbsent ? own.append(name, std::move(node)) : own.entries[place].node = std::move(node);
  return place == Body::kAbsent;
}

TensorDict TensorDict::transformed(const Shape& batchSize, FunctionRef<Node(const Entry&)> change) const {
  TensorDict result;
  auto own = makeRecycled<Body>(batchSize, traits());
  own->entries.reserve(entries().size());
  for (const Entry& entry : entries()) {
    try {
      own->entries.emplaceMade([&] { return Entry{entry.name, change(entry)}; });
    } catch (const Error& error) {
      throw isStack() ? error : underName(error, entry.name);
    }
  }
  if (m_head && !body()->slots.empty()) own->slots = body()->slots;
  result.m_head = std::move(own);
  return result;
}

}  // namespace tdscope
