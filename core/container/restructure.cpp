#include "core/container/restructure.h"

#include "core/base/error.h"
#include "core/container/listing.h"
#include "core/dict/select_keys.h"

namespace tdscope {
namespace {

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

Key splitName(std::string_view name, std::string_view separator) {
  Key key;
  for (std::size_t start = 0; start <= name.size();) {
    const std::size_t end = std::min(name.find(separator, start), name.size());
    key.emplace_back(name.substr(start, end - start));
    start = end + separator.size();
  }
  return key;
}

}  // namespace

TensorDict select(const TensorDict& dict, const std::vector<Key>& keys, IfAbsent ifAbsent) {
  std::vector<Key> present;
  for (const Key& key : keys) {
    if (key.empty() || dict.contains(key)) {
      present.push_back(key);
    } else if (ifAbsent == IfAbsent::Throw) {
      throw absent(key);
    }
  }
  return filterKeys(dict, present, {});
}

TensorDict exclude(const TensorDict& dict, const std::vector<Key>& keys) {
  return filterKeys(dict, keys, {.keepsNamed = false});
}

void rename(TensorDict& dict, const Key& from, const Key& to) {
  if (!dict.contains(from)) throw absent(from);
  if (from == to) return;
  if (dict.isLocked()) throw Error(ErrorKind::Refused, "the dict is locked", {}, formatKey(from));
  if (dict.isStack()) {
    dict = withEachMember(dict, [&](TensorDict member) {
      rename(member, from, to);
      return member;
    });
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
  Key key;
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
  for (const Entry& entry : dict.entries()) {
    const Key key = splitName(entry.name, separator);
    if (nested.contains(key)) throw Error(ErrorKind::Argument, "two entries would get this key", {}, formatKey(key));
    Node node = entry.node;
    if (auto* inner = node.as<TensorDict>()) inner->unlock();  // later names may go into it
    nested.set(key, std::move(node));
  }
  return nested;
}

}  // namespace tdscope
