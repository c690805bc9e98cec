#include "core/compare/diff.h"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <map>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/compare/mismatches.h"
#include "core/dict/leaf_scan.h"
#include "core/dict/node_index.h"
#include "core/dict/stacked_views.h"
#include "core/expression/computed.h"
#include "core/expression/term.h"
#include "core/scan/scans.h"

namespace tdscope {
namespace {

/// What two trees' metadata says of their differences, and which values are still to be compared.
struct TreeComparison {
  template <typename Side>
  struct Pair {
    std::size_t place = 0;  ///< Of its item in `found`, which counts no value so far.
    Side before;
    Side after;
  };

  std::vector<Difference> found;
  std::vector<Pair<Tensor>> leaves;
  std::vector<Pair<Opaque>> opaque;
};

class Differ {
 public:
  TreeComparison result;

  void compare(const Key& key, const Node& before, const Node& after) {
    for (const Node* side : {&before, &after}) {
      if (const auto* damaged = side->as<Damaged>()) return note(key, Change::Unreadable, damaged->error);
    }
    compareAttributes(key, before.attributes(), after.attributes());
    if (before.as<TensorDict>() != nullptr && after.as<TensorDict>() != nullptr)
      return compareDicts(key, *before.as<TensorDict>(), *after.as<TensorDict>());
    if (before.kind() != after.kind())
      return note(key, Change::Retyped, fmt::format("{} to {}", kindName(before.kind()), kindName(after.kind())));
    if (before.values() != nullptr) return compareLeaves(key, before, after);
    if (const auto* opaque = before.as<Opaque>()) return compareOpaque(key, *opaque, *after.as<Opaque>());
    const auto textOf = [](const Node& node) {
      const Json& json = *node.as<Value>()->json;
      // dump() would mend text that is not UTF-8, and might so make two the same.
      return json.as<std::string>() != nullptr ? '"' + *json.as<std::string>() : json.dump(Json::NonFinite::AsPython);
    };
    if (textOf(before) != textOf(after)) result.found.push_back({key, Change::Values, "non-tensor data", 1, NAN});
  }

 private:
  void note(const Key& key, Change change, std::string detail = {}) {
    result.found.push_back({key, change, std::move(detail)});
  }

  /// In any order, since not every format keeps one.
  void compareAttributes(const Key& key, const Attributes& before, const Attributes& after) {
    if (before == after) return;
    std::map<std::string, std::array<std::string, 2>> texts;
    for (const std::size_t side : {0U, 1U}) {
      const Attributes& attributes = side == 0 ? before : after;
      if (!attributes) continue;
      for (const auto& [name, value] : *attributes->as<Json::Object>())
        texts[name][side] = value.dump(Json::NonFinite::AsPython);
    }
    std::vector<std::string> changes;
    for (const auto& [name, text] : texts) {
      constexpr std::size_t kLongestQuoted = 40;
      if (text[0] == text[1]) continue;
      const bool isShort = text[0].size() + text[1].size() <= kLongestQuoted;
      const std::string how = isShort ? text[0] + " to " + text[1] : "changed";
      changes.push_back(name + " " + (text[0].empty() ? "added" : (text[1].empty() ? "removed" : how)));
    }
    if (!changes.empty()) note(key, Change::Annotated, joinSome(changes));
  }

  void compareTraits(const Key& key, const DictTraits& before, const DictTraits& after) {
    const auto namesOf = [](const DictTraits& traits) {
      return traits.names.empty() ? "none" : traits.namesAsJson().dump();
    };
    if (before.names != after.names) note(key, Change::Renamed, namesOf(before) + " to " + namesOf(after));
    // A copy has no classes, and is not different for that.
    if (!before.objectClass.empty() && !after.objectClass.empty() && before.objectClass != after.objectClass)
      note(key, Change::Retyped, before.objectClass + " to " + after.objectClass);
  }

  void compareOpaque(const Key& key, const Opaque& before, const Opaque& after) {
    for (const Opaque* side : {&before, &after}) {
      if (!side->checksum) return note(key, Change::Unreadable, "cannot be compared: " + side->description);
    }
    result.opaque.push_back({result.found.size(), before, after});
    note(key, Change::Values);
  }

  /// Each member of a lazy stack with the same slice of a dict that is not stacked alike.
  void compareByMember(const Key& key, const TensorDict& stack, const TensorDict& other, bool stackIsBefore) {
    if (!startsWith(other.batchSize(), stack.batchSize())) return note(key, Change::Reshaped, "of its batch");
    Index index(*stack.traits().stackDim + 1, Slice{});
    for (std::size_t i = 0; i < stack.entries().size(); ++i) {
      const auto& [name, member] = stack.entries()[i];
      index.back() = static_cast<std::int64_t>(i);
      const Node slice = indexNode(other, index);
      compare(childKey(key, name), stackIsBefore ? member : slice, stackIsBefore ? slice : member);
    }
  }

  void compareDicts(const Key& key, const TensorDict& before, const TensorDict& after) {
    compareTraits(key, before.traits(), after.traits());
    // A lazy stack equals its dense copy, and a copy of its members under their numbers.
    const auto hasMembers = [](const TensorDict& dict) { return !dict.isStack() && dict.placeOf("0"); };
    const bool byMembers =
        before.traits().stackDim == after.traits().stackDim || hasMembers(before) || hasMembers(after);
    if (!byMembers && before.isStack() && !stacksWhole(before)) return compareByMember(key, before, after, true);
    if (!byMembers && after.isStack() && !stacksWhole(after)) return compareByMember(key, after, before, false);
    const auto entriesOf = [byMembers](const TensorDict& dict) {
      return dict.isStack() && !byMembers ? dict.stackedViews() : dict.entries();
    };
    for (const Entry& entry : entriesOf(before)) {
      const Node* other = after.child(entry.name);
      if (other != nullptr) {
        compare(childKey(key, entry.name), entry.node, *other);
      } else {
        note(childKey(key, entry.name), Change::Removed);
      }
    }
    for (const Entry& entry : entriesOf(after)) {
      if (before.child(entry.name) == nullptr) note(childKey(key, entry.name), Change::Added);
    }
  }

  void compareLeaves(const Key& key, const Node& before, const Node& after) {
    const Tensor& a = *before.values();
    const Tensor& b = *after.values();
    if (a.dtype() != b.dtype())
      note(key, Change::Retyped, fmt::format("{} to {}", dtypeName(a.dtype()), dtypeName(b.dtype())));
    if (before.as<Jagged>() != nullptr && before.as<Jagged>()->sizes() != after.as<Jagged>()->sizes())
      return note(key, Change::Reshaped, "of its components");
    if (a.shape() != b.shape())
      return note(key, Change::Reshaped, fmt::format("{} to {}", formatShape(a.shape()), formatShape(b.shape())));
    result.leaves.push_back({result.found.size(), a, b});
    note(key, Change::Values);
  }
};

/// A recipe for the comparison of a context's two datasets.
struct ComparedTrees {
  [[nodiscard]] static TreeComparison make(ScanContext& context) {
    const Dataset& before = context.dataset();
    const Dataset& after = context.other();
    const Key first = before.dict().entries().empty() ? Key() : Key{before.dict().entries().front().name};
    const Key paired = counterpartOf(first, before, after);
    Differ differ;
    if (paired == first) {
      differ.compare({}, resolve(before, {}), resolve(after, {}));
    } else {
      differ.compare(first, resolve(before, {first}), resolve(after, {paired}));
    }
    return std::move(differ.result);
  }
};

struct LeafPairInput {
  std::size_t number = 0;

  [[nodiscard]] TensorPair resolve(ScanContext& context) const {
    const auto& [place, before, after] = context.get(ComparedTrees()).leaves.at(number);
    return {before, after};
  }
};

void addComparison(const Scans& scans, LeafPairInput input, Tolerance tolerance, Difference& into) {
  const auto locate = [input, tolerance, &into](const Scans& from) {
    from.add(Scan{input, MismatchesOf{tolerance}}, [input, &into](const Mismatches& found, const Scans& next) {
      into = {into.key,    Change::Values, {},
              found.count, found.largest,  unravel(found.first, input.resolve(next.context()).after.shape())};
      if (found.count == 0) return;
      next.add(Scan{input, ChangeOf()},
               [&into](const ValueChange& change, const Scans&) { into.relative = change.relative(); });
    });
  };
  const auto [before, after] = input.resolve(scans.context());
  if (before.dtype() != after.dtype()) return locate(scans);
  scans.add(Scan{input, AnyDifferenceOf()}, [locate, whole = scans.job()](bool differs, const Scans& next) {
    if (differs) locate(next.withProgressOf(whole));  // it stopped at the first difference
  });
}

void compareChecksums(const Opaque& before, const Opaque& after, Difference& into, const Job& job) {
  try {
    if (before.checksum(job) != after.checksum(job))
      into = {into.key, Change::Values, before.holdsTensorData ? "stored content" : "non-tensor data", 1, NAN};
  } catch (const Error& error) {
    into = {into.key, Change::Unreadable, error.what()};
  }
}

}  // namespace

Dataset subtractDatasets(const Dataset& before, const Dataset& after, const Selection& selection) {
  const Tensor from = resolveValues(before, selection);
  const Tensor to =
      resolveValues(after, {counterpartOf(selection.key, before, after), selection.index, selection.rows});
  if (from.shape() != to.shape()) throw Error(ErrorKind::Argument, "the shapes differ", {}, formatKey(selection.key));
  TensorDict dict;
  dict.set({selection.key.back() + " difference"}, combine(Binary::Subtract, {{to}}, {{from}}).values);
  return {.name = after.name + " − " + before.name,
          .root = dict,
          .originPath = before.protectedPath(),
          .isTemporary = true};
}

Key counterpartOf(const Key& key, const Dataset& dataset, const Dataset& other) {
  const auto isLone = [](const Dataset& each) {
    return each.dict().entries().size() == 1 && each.dict().entries().front().node.as<TensorDict>() == nullptr;
  };
  const bool arePaired = (dataset.isNamedAfterFile || other.isNamedAfterFile) && isLone(dataset) && isLone(other);
  return arePaired && key.size() == 1 ? Key{other.dict().entries().front().name} : key;
}

std::vector<Difference> diffDatasets(const Dataset& before, const Dataset& after, Tolerance tolerance, const Job& job) {
  ScanContext context(before, job, &after);
  const TreeComparison& trees = context.get(ComparedTrees());
  std::vector<Difference> found = trees.found;
  for (const auto& pair : trees.opaque) compareChecksums(pair.before, pair.after, found[pair.place], job);
  std::vector<Leaf> leaves;
  for (const auto& pair : trees.leaves) leaves.push_back({{}, pair.before});
  const std::vector<double> shares = sharesOfLeaves(leaves);
  runScans(context, job, [&](const Scans& scans) {
    for (std::size_t i = 0; i < leaves.size(); ++i) {
      Difference& own = found[trees.leaves[i].place];
      scans.part(shares[i], 1)
          .catching(
              [&own](const Error& error) {
                own = {own.key, Change::Unreadable, error.what()};
              },
              [&](const Scans& each) { addComparison(each, {i}, tolerance, own); });
    }
  });
  std::erase_if(found, [](const Difference& each) { return each.change == Change::Values && each.count == 0; });
  return found;
}

}  // namespace tdscope
