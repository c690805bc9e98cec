#include "core/dict/dict_body.h"

#include <bit>

namespace tdscope {
namespace {

constexpr std::size_t kMostSearchedInOrder = 10;

std::size_t hashOf(std::string_view name) {
  // The library's hash is a call, which costs more than hashing a short name does.
  constexpr std::size_t kShort = 8;
  if (name.size() > kShort) return std::hash<std::string_view>()(name);
  std::uint64_t packed = 0;
  for (const char letter : name) packed = packed << 8U | static_cast<unsigned char>(letter);
  packed *= 0x9E3779B97F4A7C15U;
  return (packed ^ packed >> 29U) * 0xBF58476D1CE4E5B9U >> 32U;
}

}  // namespace

std::size_t TensorDict::Body::hashedPlaceOf(std::string_view name) const {
  const std::size_t mask = slots.size() - 1;
  for (std::size_t slot = hashOf(name) & mask; slots[slot] != 0; slot = (slot + 1) & mask) {
    if (isSame(entries[slots[slot] - 1].name, name)) return slots[slot] - 1;
  }
  return kAbsent;
}

void TensorDict::Body::hashIn(std::size_t place) {
  const std::size_t mask = slots.size() - 1;
  std::size_t slot = hashOf(entries[place].name) & mask;
  while (slots[slot] != 0) slot = (slot + 1) & mask;
  slots[slot] = static_cast<std::uint32_t>(place + 1);
}

void TensorDict::Body::rehash() {
  if (entries.size() <= kMostSearchedInOrder) return slots.clear();
  slots.assign(std::bit_ceil(4 * entries.size()), 0);
  for (std::size_t place = 0; place < entries.size(); ++place) hashIn(place);
}

Node& TensorDict::Body::append(std::string_view name, Node&& node) {
  Node& added = entries.emplace_back(std::string(name), std::move(node)).node;
  2 * entries.size() > slots.size() ? rehash() : hashIn(entries.size() - 1);
  return added;
}

TensorDict TensorDict::Body::emptyChild() const {
  TensorDict child;
  child.m_head = makeRecycled<Body>(traits.batchSize, noTraits());
  if (traits.device) child.m_head->traits.device = traits.device;
  return child;
}

void TensorDict::Body::remove(std::size_t place) {
  entries.erase(entries.begin() + place);
  rehash();
}

}  // namespace tdscope
