#include "core/dict/select_keys.h"

#include <algorithm>
#include <map>
#include <span>

namespace tdscope {
namespace {

/// What is left of a key below some dict.
using KeyTail = std::span<const std::string>;

TensorDict filterEntries(const TensorDict& dict, const std::vector<KeyTail>& keys, KeyFilter filter) {
  // Each key goes to the entry that it starts with. In a stack, one that names no member goes to them all.
  std::map<std::size_t, std::vector<KeyTail>> tailsByPlace;
  std::vector<KeyTail> forAll;
  for (const KeyTail key : keys) {
    const auto place = dict.isStack() && !filter.membersByNumber ? std::nullopt : dict.placeOf(key.front());
    if (place) {
      tailsByPlace[*place].push_back(key.subspan(1));
    } else if (dict.isStack()) {
      forAll.push_back(key);
    }
  }
  TensorDict result(dict.traits());
  for (std::size_t place = 0; place < dict.entries().size(); ++place) {
    const auto& [name, node] = dict.entries()[place];
    std::vector<KeyTail> below = forAll;
    if (const auto own = tailsByPlace.find(place); own != tailsByPlace.end())
      below.insert(below.end(), own->second.begin(), own->second.end());
    const bool isNamed = std::erase_if(below, [](KeyTail tail) { return tail.empty(); }) > 0;
    const auto* inner = node.as<TensorDict>();
    // A stack keeps all its members, since their number is its batch size.
    if (inner != nullptr && !isNamed && (!below.empty() || dict.isStack())) {
      result.adopt(name, filterEntries(*inner, below, filter));
    } else if (isNamed == filter.keepsNamed || dict.isStack() || (node.as<Damaged>() != nullptr && !below.empty())) {
      result.adopt(name, node);
    }
  }
  return result;
}

}  // namespace

TensorDict filterKeys(const TensorDict& dict, const std::vector<Key>& keys, KeyFilter filter) {
  const bool namesRoot = std::ranges::any_of(keys, &Key::empty);
  if (namesRoot) return filter.keepsNamed ? dict : filterEntries(dict, {}, {});
  return filterEntries(dict, {keys.begin(), keys.end()}, filter);
}

TensorDict selectKeys(const TensorDict& dict, const std::vector<Key>& keys) {
  const Node root = dict;
  for (const Key& key : keys) (void)root.at(key);
  return filterKeys(dict, keys, {.membersByNumber = true});
}

}  // namespace tdscope
