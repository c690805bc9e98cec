#pragma once
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "core/dict/tensor_dict.h"

namespace tdscope {

/// Which entries a listing has. Parents come before what is in them. A lazy stack lists the keys that all its members
/// have, and gives their values as TensorDict::get() does.
struct ListOptions {
  bool recursive = false;
  bool leavesOnly = false;
};

/// A whole key, as the names on the way.
using KeyView = std::span<const std::string_view>;
[[nodiscard]] inline Key toKey(KeyView names) { return {names.begin(), names.end()}; }

struct Item {
  KeyView key;
  const Node* value = nullptr;
};

/// A list of a dict's entries as they were when it was made. What it refers to lives as long as it does.
template <typename Element>
class Listing {
 public:
  Listing(const Listing&) = delete;
  Listing& operator=(const Listing&) = delete;
  Listing(Listing&&) noexcept = default;
  Listing& operator=(Listing&&) noexcept = default;
  ~Listing() = default;

  [[nodiscard]] std::size_t size() const { return m_size; }
  [[nodiscard]] const Element& operator[](std::size_t place) const { return m_elements[place]; }
  [[nodiscard]] const Element* begin() const { return m_elements; }
  [[nodiscard]] const Element* end() const { return begin() + m_size; }

 private:
  template <typename>
  friend class Lister;
  explicit Listing(TensorDict dict) : m_dict(std::move(dict)) {}

  TensorDict m_dict;
  std::unique_ptr<std::byte[]> m_room;  // NOLINT(*-avoid-c-arrays): the elements, then the names of their keys
  std::vector<Node> m_stacked;
  Element* m_elements = nullptr;
  std::size_t m_size = 0;
};

// The last two throw Error, naming the key, where a lazy stack's members cannot be stacked.
[[nodiscard]] Listing<KeyView> keys(const TensorDict& dict, ListOptions options = {});
[[nodiscard]] Listing<const Node*> values(const TensorDict& dict, ListOptions options = {});
[[nodiscard]] Listing<Item> items(const TensorDict& dict, ListOptions options = {});

}  // namespace tdscope
