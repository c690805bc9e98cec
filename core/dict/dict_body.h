#pragma once
#include <atomic>
#include <cstring>
#include <string_view>

#include "core/base/error.h"
#include "core/base/recycler.h"
#include "core/dict/tensor_dict.h"

namespace tdscope {

/// What copies of a TensorDict share until one of them changes. For the files that define its members only.
struct TensorDict::Body : Head {
  static constexpr std::size_t kAbsent = SIZE_MAX;

  SmallVector<Entry, 3> entries;
  std::vector<std::uint32_t> slots;  // open addressing, each a place plus 1; empty while a search in order is quicker

  mutable std::atomic<const TensorDict*> stackedViews{nullptr};  // made when first asked for

  explicit Body(DictTraits&& own) : Head{std::move(own)} {}
  // Member by member: GCC clears an aggregate before filling it, which took a third of the time of making a dict.
  Body(const Shape& batchSize, const DictTraits& rest) {
    traits.batchSize = batchSize;
    traits.stackDim = rest.stackDim;
    if (rest.device) traits.device = rest.device;
    if (!rest.className.empty()) traits.className = rest.className;
  }
  Body(const Body& other) : Head(other), entries(other.entries), slots(other.slots) {}
  Body& operator=(const Body&) = delete;
  ~Body() { delete stackedViews.load(std::memory_order_acquire); }

  [[nodiscard]] std::size_t placeOf(std::string_view name) const {
    if (!slots.empty()) return hashedPlaceOf(name);
    for (std::size_t place = 0; place < entries.size(); ++place) {
      if (isSame(entries[place].name, name)) return place;
    }
    return kAbsent;
  }
  /// A plain dict of this one's batch size and device.
  [[nodiscard]] TensorDict emptyChild() const;
  /// The name must be new.
  Node& append(std::string_view name, Node&& node);
  void remove(std::size_t place);
  void rehash();

 private:
  /// Most names differ in their length or their first letter, which spares a call.
  static bool isSame(std::string_view a, std::string_view b) {
    if (a.size() != b.size()) return false;
    constexpr std::size_t kShort = 4;
    if (a.size() > kShort) return a[0] == b[0] && std::memcmp(a.data(), b.data(), a.size()) == 0;
    return std::equal(a.begin(), a.end(), b.begin(), std::equal_to<>());
  }
  [[nodiscard]] std::size_t hashedPlaceOf(std::string_view name) const;
  void hashIn(std::size_t place);
};

inline const TensorDict::Body* TensorDict::body() const { return static_cast<const Body*>(m_head.get()); }

inline TensorDict::Body& TensorDict::ownBody() {
  if (m_head.use_count() != 1) m_head = m_head ? makeRecycled<Body>(*body()) : makeRecycled<Body>(Shape(), noTraits());
  Body& own = static_cast<Body&>(*m_head);
  if (own.traits.stackDim) delete own.stackedViews.exchange(nullptr);
  return own;
}

}  // namespace tdscope
