#pragma once
#include <atomic>
#include <optional>
#include <string_view>
#include <vector>

#include "core/base/error.h"
#include "core/dict/tensor_dict.h"

namespace tdscope {

/// What copies of a TensorDict share until one of them changes. For the files that define its members only.
struct TensorDict::Body {
  DictTraits traits;
  bool locked = false;
  std::vector<Entry> entries;
  /// A hash table over `entries` with linear probing, so that opening a wide dict takes linear time. Each slot is a
  /// place plus 1, or 0 if free. A dict of a few entries has no table, and is searched in order.
  std::vector<std::uint32_t> slots;
  // Both are owned, and made when first asked for.
  mutable std::atomic<const TensorDict*> stackedViews{nullptr};
  mutable std::atomic<const TensorDict*> unevenViews{nullptr};

  explicit Body(DictTraits own) : traits(std::move(own)) {}
  Body(const Body& other) : traits(other.traits), locked(other.locked), entries(other.entries), slots(other.slots) {}
  Body& operator=(const Body&) = delete;
  ~Body() { dropViews(); }

  void dropViews() {
    if (!traits.stackDim) return;
    delete stackedViews.exchange(nullptr);
    delete unevenViews.exchange(nullptr);
  }

  [[nodiscard]] std::optional<std::size_t> placeOf(std::string_view name) const;
  /// Inserts or replaces. Returns whether the name is new.
  bool put(std::string_view name, Node node);
  /// The dict of that name, which is made with this one's batch size and device if it is absent.
  TensorDict& childDict(std::string_view name);
  void dropStaleNames() {
    if (traits.names.size() != traits.batchSize.size()) traits.names.clear();
  }
  void remove(std::size_t place);
  /// To be called after changing `entries` directly.
  void rehash();

 private:
  void hashIn(std::size_t place);
};

}  // namespace tdscope
