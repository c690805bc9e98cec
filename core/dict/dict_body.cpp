#include "core/dict/dict_body.h"

#include <bit>

namespace tdscope {
namespace {

constexpr std::size_t kMostSearchedInOrder = 10;

std::size_t hashOf(std::string_view name) { return std::hash<std::string_view>()(name); }

}  // namespace

std::optional<std::size_t> TensorDict::Body::placeOf(std::string_view name) const {
  if (slots.empty()) {
    for (std::size_t place = 0; place < entries.size(); ++place) {
      if (entries[place].name == name) return place;
    }
    return std::nullopt;
  }
  const std::size_t mask = slots.size() - 1;
  for (std::size_t slot = hashOf(name) & mask; slots[slot] != 0; slot = (slot + 1) & mask) {
    const std::size_t place = slots[slot] - 1;
    if (entries[place].name == name) return place;
  }
  return std::nullopt;
}

void TensorDict::Body::hashIn(std::size_t place) {
  const std::size_t mask = slots.size() - 1;
  std::size_t slot = hashOf(entries[place].name) & mask;
  while (slots[slot] != 0) slot = (slot + 1) & mask;
  slots[slot] = static_cast<std::uint32_t>(place + 1);
}

void TensorDict::Body::rehash() {
  slots.clear();
  if (entries.size() <= kMostSearchedInOrder) return;
  slots.resize(std::bit_ceil(4 * entries.size()));
  for (std::size_t place = 0; place < entries.size(); ++place) hashIn(place);
}

bool TensorDict::Body::put(std::string_view name, Node node) {
  if (const auto place = placeOf(name)) {
    entries[*place].node = std::move(node);
    return false;
  }
  entries.push_back({std::string(name), std::move(node)});
  if (2 * entries.size() > slots.size()) {
    rehash();
  } else {
    hashIn(entries.size() - 1);
  }
  return true;
}

TensorDict& TensorDict::Body::childDict(std::string_view name) {
  if (const auto place = placeOf(name)) return *entries[*place].node.as<TensorDict>();
  put(name, TensorDict(DictTraits{traits.batchSize, traits.device}));
  return *entries.back().node.as<TensorDict>();
}

void TensorDict::Body::remove(std::size_t place) {
  entries.erase(entries.begin() + static_cast<std::ptrdiff_t>(place));
  rehash();
}

}  // namespace tdscope
