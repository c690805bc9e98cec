#include "core/dict/restructure.h"

#include "core/base/error.h"
#include "core/dict/listing.h"
#include "core/dict/node_index.h"

namespace tdscope {
namespace {

using KeyTail = std::span<const std::string>;
using KeyTails = SmallVector<KeyTail, 8>;

struct Choosing {
  bool keepsNamed = true;  // or else leaves them out
  bool membersByNumber = false;
};

TensorDict choose(const TensorDict& dict, const KeyTails& keys, Choosing how) {
  // Each key goes to the entry that it starts with. In a stack, one that names no member goes to them all.
  SmallVector<std::pair<std::size_t, KeyTail>, 8> placed;
  KeyTails forAll;
  for (const KeyTail key : keys) {
    const auto place = dict.isStack() && !how.membersByNumber ? std::nullopt : dict.placeOf(key.front());
    if (place) placed.emplace_back(*place, key.subspan(1));
    if (!place && dict.isStack()) forAll.push_back(key);
  }
  std::ranges::sort(placed, {}, &std::pair<std::size_t, KeyTail>::first);
  TensorDict result(dict.traits());
  const auto* next = placed.begin();
  for (std::size_t place = 0; place < dict.entries().size(); ++place) {
    const auto& [name, node] = dict.entries()[place];
    KeyTails below = forAll;
    bool isNamed = false;
    for (; next != placed.end() && next->first == place; ++next) {
      next->second.empty() ? void(isNamed = true) : below.push_back(next->second);
    }
    const auto* inner = node.as<TensorDict>();
    // A stack keeps all its members, since their number is its batch size.
    if (inner != nullptr && !isNamed && (!below.empty() || dict.isStack())) {
      result.adopt(name, choose(*inner, below, how));
    } else if (isNamed == how.keepsNamed || dict.isStack() || (node.as<Damaged>() != nullptr && !below.empty())) {
      result.adopt(name, node);
    }
  }
  return result;
}

TensorDict chooseKeys(const TensorDict& dict, const std::vector<Key>& keys, Choosing how) {
  if (std::ranges::any_of(keys, &Key::empty)) return how.keepsNamed ? dict : choose(dict, {}, {});
  return choose(dict, {keys.begin(), keys.end()}, how);
}

Error absent(const Key& key) { return {ErrorKind::Argument, "no such key", {}, formatKey(key)}; }

void merge(TensorDict& dict, const TensorDict& other, Key& key) {
  const auto mergeEntry = [&](std::string_view name, const Node& node) {
    key.emplace_back(name);
    const auto* inner = node.as<TensorDict>();
    if (inner != nullptr && dict.contains(key) && dict.get(key).as<TensorDict>() != nullptr) {
      merge(dict, *inner, key);
    } else {
      dict.set(key, node);
    }
    key.pop_back();
  };
  if (other.isStack()) {
    for (const Item& item : items(other)) mergeEntry(item.key.front(), *item.value);
  } else {
    for (const Entry& entry : other.entries()) mergeEntry(entry.name, entry.node);
  }
}

template <typename Change>
TensorDict withEachMember(const TensorDict& stack, const Change& change) {
  return stack.transformed(stack.batchSize(), [&](const Entry& entry) {
    const auto* member = entry.node.as<TensorDict>();
    return member != nullptr ? change(*member) : entry.node;
  });
}

void flattenInto(TensorDict& flat, const TensorDict& dict, std::string& prefix, std::string_view separator) {
  const std::size_t length = prefix.size();
  const auto add = [&](std::string_view name, const Node& node) {
    prefix.append(name);
    if (const auto* inner = node.as<TensorDict>()) {
      flattenInto(flat, *inner, prefix.append(separator), separator);
    } else if (!flat.adopt(prefix, node)) {
      throw Error(ErrorKind::Argument, "two leaves would get this name", {}, formatKey({prefix}));
    }
    prefix.resize(length);
  };
  if (dict.isStack()) {
    for (const Item& item : items(dict)) add(item.key.front(), *item.value);
  } else {
    for (const Entry& entry : dict.entries()) add(entry.name, entry.node);
  }
}

/// Overwrites `key` name by name, which keeps the room that its strings have.
void splitInto(Key& key, std::string_view name, std::string_view separator) {
  std::size_t count = 0;
  for (std::size_t start = 0; start <= name.size(); ++count) {
    const std::size_t end =
        std::min(separator.size() == 1 ? name.find(separator[0], start) : name.find(separator, start), name.size());
    const std::string_view part = name.substr(start, end - start);
    if (count == key.size()) key.emplace_back();
    if (key[count] != part) key[count] = part;
    start = end + separator.size();
  }
  key.resize(count);
}

}  // namespace

TensorDict select(const TensorDict& dict, const std::vector<Key>& keys, IfAbsent ifAbsent) {
  KeyTails present;
  for (const Key& key : keys) {
    if (key.empty()) return dict;
    if (dict.contains(key)) {
      present.push_back(key);
    } else if (ifAbsent == IfAbsent::Throw) {
      throw absent(key);
    }
  }
  return choose(dict, present, {});
}

TensorDict selectKeys(const TensorDict& dict, const std::vector<Key>& keys) {
  const Node root = dict;
  for (const Key& key : keys) (void)root.at(key);
  return chooseKeys(dict, keys, {.membersByNumber = true});
}

TensorDict exclude(const TensorDict& dict, const std::vector<Key>& keys) {
  return chooseKeys(dict, keys, {.keepsNamed = false});
}

void rename(TensorDict& dict, const Key& from, const Key& to) {
  if (!dict.contains(from)) throw absent(from);
  if (from == to) return;
  if (dict.isLocked()) throw Error(ErrorKind::Refused, "the dict is locked", {}, formatKey(from));
  if (dict.isStack()) {
    dict = withEachMember(dict, [&](TensorDict member) { return rename(member, from, to), member; });
    return;
  }
  TensorDict changed = dict;
  Node node = dict.get(from);
  changed.erase(from);
  changed.set(to, std::move(node));
  dict = std::move(changed);
}

void update(TensorDict& dict, const TensorDict& other) {
  TensorDict changed = dict;
  thread_local Key key;  // kept for its room
  key.clear();
  merge(changed, other, key);
  dict = std::move(changed);
}

TensorDict flattenKeys(const TensorDict& dict, std::string_view separator) {
  if (dict.isStack())
    return withEachMember(dict, [&](const TensorDict& member) { return flattenKeys(member, separator); });
  TensorDict flat({dict.batchSize(), dict.device()});
  std::string prefix;
  flattenInto(flat, dict, prefix, separator);
  return flat;
}

TensorDict unflattenKeys(const TensorDict& dict, std::string_view separator) {
  if (separator.empty()) throw Error(ErrorKind::Argument, "the separator cannot be empty");
  if (dict.isStack())
    return withEachMember(dict, [&](const TensorDict& member) { return unflattenKeys(member, separator); });
  TensorDict nested({dict.batchSize(), dict.device()});
  Key key;
  for (const Entry& entry : dict.entries()) {
    splitInto(key, entry.name, separator);
    if (nested.contains(key)) throw Error(ErrorKind::Argument, "two entries would get this key", {}, formatKey(key));
    Node node = entry.node;
    if (auto* inner = node.as<TensorDict>()) inner->unlock();  // later names may go into it
    nested.set(key, std::move(node));
  }
  return nested;
}

}  // namespace tdscope
