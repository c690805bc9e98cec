#pragma once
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

  [[nodiscard]] std::size_t size() const { return m_elements.size(); }
  [[nodiscard]] const Element& operator[](std::size_t place) const { return m_elements[place]; }
  [[nodiscard]] auto begin() const { return m_elements.begin(); }
  [[nodiscard]] auto end() const { return m_elements.end(); }

 private:
  template <typename>
  friend class Lister;
  explicit Listing(TensorDict dict) : m_dict(std::move(dict)) {}

  std::vector<Element> m_elements;
  // What the elements point into.
  TensorDict m_dict;
  std::vector<std::string_view> m_names;
  std::vector<Node> m_stacked;
};

// The last two throw Error, naming the key, where a lazy stack's members cannot be stacked.
[[nodiscard]] Listing<KeyView> keys(const TensorDict& dict, ListOptions options = {});
[[nodiscard]] Listing<const Node*> values(const TensorDict& dict, ListOptions options = {});
[[nodiscard]] Listing<Item> items(const TensorDict& dict, ListOptions options = {});

}  // namespace tdscope
