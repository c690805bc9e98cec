// Making, copying, indexing and changing small dicts.

#include "bench/reference/fixtures.h"
#include "bench/reference/harness.h"
#include "core/container/apply.h"
#include "core/container/assign.h"
#include "core/container/batch.h"
#include "core/container/listing.h"
#include "core/container/restructure.h"

namespace tdscope::bench {
namespace {

const Shape kBatch{3, 4};
const Shape kLeaf{3, 4, 5};
const Key kA{"a"};
const Key kB1{"b", "b1"};
const Key kC{"c"};
const Key kCcc{"c", "c", "c"};
const std::vector<Key> kSelected{kA, {"z"}, kCcc};

/// What the operations start from. Each leaf counts up from 0, 100, 200 or 300.
struct Inputs {
  Tensor a = counting(kLeaf);
  Tensor b = counting(kLeaf, 100);
  Tensor c = counting(kLeaf, 200);
  TensorDict small = smallDict();
  TensorDict pair{kBatch, {{"a", a}, {"b", b}}};
  TensorDict otherSmall = small + 300;
  TensorDict otherPair = pair + 300;
};

TensorDict twoLeaves(const Tensor& a, const Tensor& b) { return {kBatch, {{"a", a}, {"b", b}}}; }
TensorDict fromNestedDict(const Tensor& a, const Tensor& b) {
  return {kBatch, {{"a", a}, {"b", TensorDict(kBatch, {{"b1", b}})}}};
}
TensorDict byNestedKey(const Tensor& a, const Tensor& b) {
  TensorDict dict(kBatch, {{"a", a}});
  dict.set(kB1, b);
  return dict;
}
TensorDict cloneAndSet(const TensorDict& dict, const Key& key, const Tensor& value) {
  TensorDict copy = clone(dict);
  copy.set(key, value);
  return copy;
}
TensorDict cloneAndUpdate(const TensorDict& dict, const TensorDict& other) {
  TensorDict copy = clone(dict);
  update(copy, other);
  return copy;
}
TensorDict cloneSetAndSelect(const TensorDict& dict, const Tensor& value) {
  return select(cloneAndSet(dict, kCcc, value), kSelected, IfAbsent::Ignore);
}

/// "a=0 b.b1=100": each leaf's first value.
std::string summaryOf(const TensorDict& dict) {
  std::string text;
  for (const Item& item : items(flattenKeys(dict)))
    text += (text.empty() ? "" : " ") + std::string(item.key[0]) + "=" +
            std::to_string(static_cast<int>(floatsOf(*item.value->as<Tensor>())[0]));
  return text;
}

template <typename Operation>
void defineOperation(const std::string& name, const std::string& summary, Operation operation) {
  define(name, [=] {
    return Case{[operation, inputs = Inputs()] { return operation(inputs); },
                [=](const TensorDict& dict) { return dict.batchSize() == kBatch && summaryOf(dict) == summary; }};
  });
}

/// Each step makes its own tensors.
std::array<TensorDict, 13> commonOperations() {
  const auto leaf = [] { return filled(kLeaf, 0); };
  const auto small = [&] { return fromNestedDict(leaf(), leaf()); };
  return {TensorDict(kBatch, {}),
          twoLeaves(leaf(), leaf()),
          byNestedKey(leaf(), leaf()),
          small(),
          clone(small()),
          cloneAndSet(small(), kC, leaf()),
          cloneAndSet(small(), kC, leaf()),
          inSharedMemory(clone(small())),
          cloneAndUpdate(twoLeaves(leaf(), leaf()), twoLeaves(leaf(), leaf())),
          cloneAndUpdate(small(), small()),
          cloneAndSet(small(), kB1, leaf()),
          cloneAndSet(small(), kCcc, leaf()),
          cloneSetAndSelect(small(), leaf())};
}

void defineIndexing(const std::string& label, const Index& index, const Shape& leafShape, float last) {
  // Python copies the rows that it gathers, so they are copied here too.
  const bool gathers = std::holds_alternative<IndexList>(index[0]);
  define("getitem[" + label + "]", [=] {
    return Case{[=, dict = smallDict()] { return gathers ? contiguous(dict[index]) : dict[index]; },
                [=](const TensorDict& rows) { return lastOf(rows.tensor(kB1), leafShape) == 100 + last; }};
  });
  if (label == "list") return;
  define("setitem_dim[" + label + "]", [=] {
    const TensorDict dict = smallDict();
    return Case{[=, rows = dict[index] * 0] {
                  assign(dict, index, rows);
                  return true;
                },
                [=](bool) {
                  return std::ranges::count(floatsOf(dict.tensor(kB1)), 0) == elementCount(leafShape) &&
                         lastOf(dict.tensor(kB1)[index], leafShape) == 0;
                }};
  });
}

void defineUnbind(const std::string& name, bool stacked, std::size_t dimension, const Shape& rowShape) {
  define(name, [=] {
    const TensorDict dict = stacked ? stackedDict() : deepDict();
    const auto last = static_cast<float>(100 * kDeepLevels + elementCount(dict.batchSize()) - 1);
    return Case{[=] { return unbind(dict, dimension); },
                [=](const std::vector<TensorDict>& rows) {
                  return std::ssize(rows) == dict.batchSize()[dimension] &&
                         lastOf(rows.back().tensor(childKey(countingKey(kDeepLevels), "t")), rowShape) == last;
                }};
  });
}

}  // namespace

void defineCommonCases() {
  define("common_ops", [] {
    return Case{commonOperations, [](const auto& all) {
                  return summaryOf(all.back()) == "a=0 c.c.c=0" &&
                         all[7].tensor(kA).storage().kind == StorageKind::Shared;
                }};
  });
  defineOperation("creation", "", [](const Inputs&) { return TensorDict(kBatch, {}); });
  defineOperation("creation_empty", "a=0 b=100", [](const Inputs& in) { return twoLeaves(in.a, in.b); });
  defineOperation("creation_nested_1", "a=0 b.b1=100", [](const Inputs& in) { return byNestedKey(in.a, in.b); });
  defineOperation("creation_nested_2", "a=0 b.b1=100", [](const Inputs& in) { return fromNestedDict(in.a, in.b); });
  define("clone", [] {
    const TensorDict dict = smallDict();
    return Case{[=] { return clone(dict); },
                [=](const TensorDict& copy) {
                  return equal(copy.tensor(kB1), dict.tensor(kB1)) &&
                         copy.tensor(kB1).source() != dict.tensor(kB1).source();
                }};
  });

  defineIndexing("int", {1}, {4, 5}, 39);
  defineIndexing("slice_int", {Slice{}, 1}, {3, 5}, 49);
  defineIndexing("range", {IndexList{0, 1}}, {2, 4, 5}, 39);
  defineIndexing("tuple", {2, 1}, {5}, 49);
  defineIndexing("list", {IndexList{0, 1}}, {2, 4, 5}, 39);

  for (const char* name : {"setitem", "set"})
    defineOperation(name, "a=0 b.b1=100 c=200", [](const Inputs& in) { return cloneAndSet(in.small, kC, in.c); });
  define("set_shared", [] {
    return Case{[dict = smallDict()] { return inSharedMemory(clone(dict)); },
                [](const TensorDict& dict) {
                  return summaryOf(dict) == "a=0 b.b1=100" && dict.isLocked() &&
                         dict.tensor(kB1).storage().kind == StorageKind::Shared;
                }};
  });
  defineOperation("update", "a=300 b=400", [](const Inputs& in) { return cloneAndUpdate(in.pair, in.otherPair); });
  defineOperation("update_nested", "a=300 b.b1=400",
                  [](const Inputs& in) { return cloneAndUpdate(in.small, in.otherSmall); });
  defineOperation("set_nested", "a=0 b.b1=200", [](const Inputs& in) { return cloneAndSet(in.small, kB1, in.c); });
  defineOperation("set_nested_new", "a=0 b.b1=100 c.c.c=200",
                  [](const Inputs& in) { return cloneAndSet(in.small, kCcc, in.c); });
  defineOperation("select", "a=0 c.c.c=200", [](const Inputs& in) { return cloneSetAndSelect(in.small, in.c); });

  defineUnbind("unbind_speed", false, 0, {4});
  defineUnbind("unbind_speed_stack0", true, 0, {10});
  defineUnbind("unbind_speed_stack1", true, 1, {3});
}

}  // namespace tdscope::bench
