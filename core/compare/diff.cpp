#include "core/compare/diff.h"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <complex>
#include <cstring>
#include <map>

#include "core/analysis/change.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/dict/leaf_scan.h"
#include "core/dict/node_index.h"
#include "core/dict/stacked_views.h"
#include "core/expression/computed.h"
#include "core/expression/term.h"
#include "core/tensor/reading/blocks.h"
#include "core/tensor/reading/storage_order.h"
#include "core/tensor/reshape.h"
#include "core/tensor/sources/derived.h"

namespace tdscope {
namespace {

struct Mismatches {
  std::int64_t count = 0;
  std::int64_t first = 0;
  double largest = NAN;

  void merge(const Mismatches& later) {
    if (count == 0) first = later.first;
    count += later.count;
    largest = std::fmax(largest, later.largest);
  }
};

bool isNan(std::complex<double> value) { return std::isnan(value.real()) || std::isnan(value.imag()); }
bool isNan(double value) { return std::isnan(value); }

/// The tensors have the dtypes of T and U, which differ only if they are int64 and uint64.
template <typename T, typename U>
Mismatches compareAs(const Tensor& before, const Tensor& after, Tolerance tolerance, const Job& job) {
  const auto add = [tolerance](Mismatches& part, const Block& block) {
    if (block.isHole() ||
        (std::is_same_v<T, U> &&
         std::memcmp(block.data[0], block.data[1], static_cast<std::size_t>(block.count()) * sizeof(T)) == 0))
      return;
    for (std::int64_t i = 0; i < block.count(); ++i) {
      const T a = reinterpret_cast<const T*>(block.data[0])[i];
      const U b = reinterpret_cast<const U*>(block.data[1])[i];
      double gap = 0;
      double size = 0;
      if constexpr (std::is_integral_v<T>) {
        if (std::cmp_equal(a, b)) continue;
        gap = std::abs(static_cast<double>(WideInteger{a} - WideInteger{b}));
        size = std::abs(static_cast<double>(b));
      } else {
        using Wide = std::conditional_t<std::is_floating_point_v<T>, double, T>;
        if (a == b || (isNan(Wide(a)) && isNan(Wide(b)))) continue;
        gap = std::abs(Wide(a) - Wide(b));
        size = std::abs(Wide(b));
      }
      if (!std::isfinite(gap) || gap > tolerance.absolute + tolerance.relative * size)
        part.merge({1, block.positions.begin + i, gap});
    }
  };
  return foldShared(BlockReader({before, after}), job, Mismatches(), add);
}

bool hasSameBytes(const Tensor& before, const Tensor& after, const Job& job) {
  struct Unequal : std::exception {};
  const auto itemSize = static_cast<std::size_t>(itemBytes(before.dtype()));
  const std::vector<std::size_t> order = storageOrder(before);
  const BlockReader reader({permuted(before, order), permuted(after, order)});
  const auto listUnequal = [&](const ScanCut& cut, Range parts, const Job& own) -> Ranges {
    try {
      reader.forEachInCut(cut, parts, own, [&](std::size_t, const Block& block) {
        if (!block.isHole() &&
            std::memcmp(block.data[0], block.data[1], static_cast<std::size_t>(block.count()) * itemSize) != 0)
          throw Unequal();
      });
    } catch (const Unequal&) {
      return {parts};
    }
    return {};
  };
  return sharedList<Range>(reader.cut(), job, listUnequal).empty();
}

Mismatches compareValues(const Tensor& before, const Tensor& after, Tolerance tolerance, const Job& job) {
  // Equal leaves are the usual case, and need no cast.
  if (before.dtype() == after.dtype() && hasSameBytes(before, after, job)) return {};
  const auto either = [&](auto test) { return test(before.dtype()) || test(after.dtype()); };
  const auto widened = [&](const Tensor& values) {
    if (either(isComplex)) return castLazily(values, DType::Complex128);
    if (either(isFloating)) return castLazily(values, DType::Float64);
    return values.dtype() == DType::UInt64 ? values : castLazily(values, DType::Int64);
  };
  const Tensor a = widened(before);
  const Tensor b = widened(after);
  if (either(isComplex)) return compareAs<std::complex<double>, std::complex<double>>(a, b, tolerance, job);
  if (either(isFloating)) return compareAs<double, double>(a, b, tolerance, job);
  const auto with = [&]<typename T>(T) {
    return b.dtype() == DType::UInt64 ? compareAs<T, std::uint64_t>(a, b, tolerance, job)
                                      : compareAs<T, std::int64_t>(a, b, tolerance, job);
  };
  return a.dtype() == DType::UInt64 ? with(std::uint64_t()) : with(std::int64_t());
}

class Differ {
 public:
  explicit Differ(const Job& job) : m_job(job) {}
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
    if (textOf(before) != textOf(after)) m_found.push_back({key, Change::Values, "non-tensor data", 1, NAN});
  }

  std::vector<Difference> finish(Tolerance tolerance) {
    scanLeaves(m_before, m_job, [&](std::size_t i, const Job& part) {
      Difference& own = m_found[m_places[i]];
      try {
        const Mismatches found = compareValues(m_before[i].values, m_after[i], tolerance, part);
        own = {own.key, Change::Values, {}, found.count, found.largest, unravel(found.first, m_after[i].shape())};
        if (found.count > 0) own.relative = computeChange(m_before[i].values, m_after[i], part.part(0, 1)).relative();
      } catch (const Error& error) {
        own = {own.key, Change::Unreadable, error.what()};
      }
    });
    std::erase_if(m_found, [](const Difference& each) { return each.change == Change::Values && each.count == 0; });
    return std::move(m_found);
  }

 private:
  void note(const Key& key, Change change, std::string detail = {}) {
    m_found.push_back({key, change, std::move(detail)});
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
    try {
      if (before.checksum(m_job) == after.checksum(m_job)) return;
      m_found.push_back({key, Change::Values, before.holdsTensorData ? "stored content" : "non-tensor data", 1, NAN});
    } catch (const Error& error) {
      note(key, Change::Unreadable, error.what());
    }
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
    m_places.push_back(m_found.size());
    note(key, Change::Values);
    m_before.push_back({key, a});
    m_after.push_back(b);
  }

  const Job& m_job;
  std::vector<Difference> m_found;
  std::vector<Leaf> m_before;  // whose values are still to be compared
  std::vector<Tensor> m_after;
  std::vector<std::size_t> m_places;
};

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

std::vector<Difference> diffNodes(const Node& before, const Node& after, Tolerance tolerance, const Job& job) {
  Differ differ(job);
  differ.compare({}, before, after);
  return differ.finish(tolerance);
}

Key counterpartOf(const Key& key, const Dataset& dataset, const Dataset& other) {
  const auto isLone = [](const Dataset& each) {
    return each.dict().entries().size() == 1 && each.dict().entries().front().node.as<TensorDict>() == nullptr;
  };
  const bool arePaired = (dataset.isNamedAfterFile || other.isNamedAfterFile) && isLone(dataset) && isLone(other);
  return arePaired && key.size() == 1 ? Key{other.dict().entries().front().name} : key;
}

std::vector<Difference> diffDatasets(const Dataset& before, const Dataset& after, Tolerance tolerance, const Job& job) {
  const Key first = before.dict().entries().empty() ? Key() : Key{before.dict().entries().front().name};
  const Key paired = counterpartOf(first, before, after);

  if (paired == first) return diffNodes(resolve(before, {}), resolve(after, {}), tolerance, job);
  Differ differ(job);
  differ.compare(first, resolve(before, {first}), resolve(after, {paired}));
  return differ.finish(tolerance);
}

}  // namespace tdscope
