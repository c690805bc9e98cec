// Setting, listing, finding and locking by nested key.

#include "bench/reference/fixtures.h"
#include "bench/reference/harness.h"
#include "core/container/assign.h"
#include "core/container/batch.h"
#include "core/container/listing.h"
#include "core/container/restructure.h"

namespace tdscope::bench {
namespace {

TensorDict deepOrStacked(bool stacked) { return stacked ? stackedDict() : deepDict(); }

bool isDeepestLeaf(const Node& node, const TensorDict& dict) {
  return node.as<Tensor>() != nullptr && equal(*node.as<Tensor>(), counting(dict.batchSize(), 100 * kDeepLevels));
}

void defineSets(const std::string& name, bool stacked) {
  Key key;
  for (int part = 20; part > 0; --part) key.push_back(std::to_string(part));
  define(name, [=] {
    const Tensor value = counting(deepOrStacked(stacked).batchSize());
    return Case{[=, dict = deepOrStacked(stacked)]() mutable {
                  dict.set(key, value);
                  return &dict;
                },
                [=](const TensorDict* dict) { return equal(dict->tensor(key), value); }};
  });
  define(name + "_inplace", [=] {
    TensorDict dict = deepOrStacked(stacked);
    const Tensor before = filled(dict.batchSize(), 0);
    const Tensor value = counting(dict.batchSize());
    dict.set(key, before);
    return Case{[=] {
                  setInPlace(dict, key, value);
                  return true;
                },
                [=](bool) { return equal(before, value); }};
  });
}

/// `isLast` is given the last element, the key that it should have, and whether a node is its value.
template <typename List, typename IsLast>
void defineListings(const std::string& name, List list, IsLast isLast) {
  define(name, [=] {
    const auto isValue = [](const Node& node) { return equal(*node.as<Tensor>(), filled({3, 4}, 99)); };
    return Case{[=, dict = flatDict()] { return list(dict, {}); },
                [=](const auto& listed) { return listed.size() == 100 && isLast(listed[99], Key{"99"}, isValue); }};
  });
  struct Variant {
    const char* suffix;
    bool stacked;
    bool locked;
    bool leavesOnly;
  };
  for (const Variant variant : {Variant{"_nested", false, false, false},
                                {"_nested_locked", false, true, false},
                                {"_nested_leaf", false, false, true},
                                {"_stack_nested", true, false, false},
                                {"_stack_nested_leaf", true, false, true},
                                {"_stack_nested_locked", true, true, false}}) {
    define(name + variant.suffix, [=] {
      TensorDict dict = deepOrStacked(variant.stacked);
      if (variant.locked) dict.lock();
      const std::size_t count = variant.leavesOnly ? kDeepLevels : 2 * kDeepLevels;
      const auto isValue = [dict](const Node& node) { return isDeepestLeaf(node, dict); };
      return Case{[=] { return list(dict, {.recursive = true, .leavesOnly = variant.leavesOnly}); },
                  [=](const auto& listed) {
                    return listed.size() == count &&
                           isLast(listed[count - 1], childKey(countingKey(kDeepLevels), "t"), isValue);
                  }};
    });
  }
}

void defineMembership(const std::string& name, TensorDict (*fixture)(), const Key& key, bool leafOnly) {
  define(name, [=] {
    return Case{[=, dict = fixture()] { return leafOnly ? dict.containsLeaf(key) : dict.contains(key); },
                [=](bool found) { return found == (key != Key{"a"}); }};
  });
}

void defineGets(const std::string& suffix, bool bySubscript) {
  for (const bool stacked : {false, true}) {
    for (const bool leaf : {true, false}) {
      define((stacked ? "stacked_" : "nested_") + suffix + (leaf ? "leaf" : ""), [=] {
        const TensorDict dict = deepOrStacked(stacked);
        const Key key = leaf ? childKey(countingKey(kDeepLevels), "t") : countingKey(kDeepLevels);
        return Case{
            [=] { return bySubscript ? dict[key] : dict.get(key); },
            [=](const Node& node) { return isDeepestLeaf(leaf ? node : node.as<TensorDict>()->get({"t"}), dict); }};
      });
    }
  }
}

void setLocked(TensorDict& dict, bool isLocked) {
  if (isLocked) {
    dict.lock();
  } else {
    dict.unlock();
  }
}

void defineLocking(const std::string& name, bool locks, bool stacked) {
  defineRun(name, [=](benchmark::State& state) {
    constexpr std::int64_t kLongestBatch = 8;
    std::vector<TensorDict> dicts;
    while (dicts.size() < kLongestBatch) dicts.push_back(deepOrStacked(stacked));
    const auto prepare = [&](std::int64_t) {
      for (TensorDict& dict : dicts) setLocked(dict, !locks);
    };
    const auto work = [=](TensorDict& dict) {
      setLocked(dict, locks);
      return unbind(dict, 0);
    };
    prepare(1);
    const std::vector<TensorDict> rows = work(dicts[0]);
    const Node deepest =
        Node(dicts[0]).at(stacked ? joinKeys({"9"}, countingKey(kDeepLevels)) : countingKey(kDeepLevels));
    if (deepest.as<TensorDict>()->isLocked() != locks || rows.size() != 3 ||
        floatsOf(rows[2].tensor({"0", "t"}))[0] != (stacked ? 120.0F : 108.0F))
      return false;
    const auto batch = [&](std::int64_t count) {
      for (TensorDict& dict : std::span(dicts).first(static_cast<std::size_t>(count)))
        benchmark::DoNotOptimize(work(dict).data());
    };
    timeInBatches(state, batch, prepare, kLongestBatch);
    return true;
  });
}

}  // namespace

void defineAccessCases() {
  defineSets("plain_set_nested", false);
  defineSets("plain_set_stack_nested", true);

  defineListings(
      "items", [](const TensorDict& dict, ListOptions options) { return items(dict, options); },
      [](const Item& item, const Key& key, const auto& isValue) {
        return toKey(item.key) == key && isValue(*item.value);
      });
  defineListings(
      "keys", [](const TensorDict& dict, ListOptions options) { return keys(dict, options); },
      [](KeyView names, const Key& key, const auto&) { return toKey(names) == key; });
  defineListings(
      "values", [](const TensorDict& dict, ListOptions options) { return values(dict, options); },
      [](const Node* value, const Key&, const auto& isValue) { return isValue(*value); });

  defineMembership("membership", flatDict, {"a"}, false);
  for (const bool last : {false, true}) {
    const Key key = last ? Key{"0", "t"} : Key{"a"};
    for (const bool leaf : {false, true}) {
      const std::string suffix = std::string(leaf ? "_leaf" : "") + (last ? "_last" : "");
      defineMembership(
          "membership_nested" + suffix, [] { return deepDict(); }, key, leaf);
      defineMembership("membership_stacked_nested" + suffix, stackedDict, key, leaf);
    }
  }

  defineGets("get", false);
  defineGets("getitem", true);
  for (const bool locks : {true, false}) {
    defineLocking(locks ? "lock_nested" : "unlock_nested", locks, false);
    defineLocking(locks ? "lock_stack_nested" : "unlock_stack_nested", locks, true);
  }

  define("flatten_speed", [] {
    return Case{[dict = deepDict()] { return flattenKeys(dict); },
                [](const TensorDict& flat) {
                  return flat.entries().size() == kDeepLevels && lastOf(flat.tensor({"0.1.2.t"}), {3, 4}) == 311;
                }};
  });
  define("unflatten_speed", [] {
    return Case{
        [flat = flattenKeys(deepDict())] { return unflattenKeys(flat); },
        [](const TensorDict& dict) { return isDeepestLeaf(dict.get(childKey(countingKey(kDeepLevels), "t")), dict); }};
  });
}

}  // namespace tdscope::bench
