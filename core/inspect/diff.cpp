#include "core/inspect/diff.h"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <complex>
#include <cstring>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/dict/leaf_scan.h"
#include "core/expression/computed.h"
#include "core/tensor/blocks.h"
#include "core/tensor/derived.h"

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

/// Both tensors have the dtype of T.
template <typename T>
Mismatches compareAs(const Tensor& before, const Tensor& after, Tolerance tolerance, const Job& job) {
  const auto add = [tolerance](Mismatches& part, const Block& block) {
    if (block.isHole() ||
        std::memcmp(block.data[0], block.data[1], static_cast<std::size_t>(block.count()) * sizeof(T)) == 0)
      return;
    for (std::int64_t i = 0; i < block.count(); ++i) {
      const T a = reinterpret_cast<const T*>(block.data[0])[i];
      const T b = reinterpret_cast<const T*>(block.data[1])[i];
      if (a == b) continue;
      double gap = 0;
      double size = 0;
      if constexpr (std::is_integral_v<T>) {
        gap = static_cast<double>(static_cast<std::uint64_t>(std::max(a, b)) -
                                  static_cast<std::uint64_t>(std::min(a, b)));
        size = std::abs(static_cast<double>(b));
      } else {
        using Wide = std::conditional_t<std::is_floating_point_v<T>, double, T>;
        if (isNan(Wide(a)) && isNan(Wide(b))) continue;
        gap = std::abs(Wide(a) - Wide(b));
        size = std::abs(Wide(b));
      }
      if (!std::isfinite(gap) || gap > tolerance.absolute + tolerance.relative * size)
        part.merge({1, block.positions.begin + i, gap});
    }
  };
  return foldBlocks(BlockReader({before, after}), job, Mismatches(), add);
}

bool hasSameBytes(const Tensor& before, const Tensor& after, const Job& job) {
  struct Unequal : std::exception {};
  const auto itemSize = static_cast<std::size_t>(itemBytes(before.dtype()));
  try {
    BlockReader({before, after}).forEach(job, [&](std::size_t, const Block& block) {
      if (!block.isHole() &&
          std::memcmp(block.data[0], block.data[1], static_cast<std::size_t>(block.count()) * itemSize) != 0)
        throw Unequal();
    });
  } catch (const Unequal&) {
    return false;
  }
  return true;
}

Mismatches compareValues(const Tensor& before, const Tensor& after, Tolerance tolerance, const Job& job) {
  // Equal leaves are the usual case, and need no cast.
  if (before.dtype() == after.dtype() && hasSameBytes(before, after, job)) return {};
  const auto in = [&]<typename T>(T, DType dtype) {
    return compareAs<T>(castLazily(before, dtype), castLazily(after, dtype), tolerance, job);
  };
  const auto either = [&](auto test) { return test(before.dtype()) || test(after.dtype()); };
  if (either(isComplex)) return in(std::complex<double>(), DType::Complex128);
  if (before.dtype() == DType::UInt64 && after.dtype() == DType::UInt64) return in(std::uint64_t(), DType::UInt64);
  if (either(isFloating) || either([](DType dtype) { return dtype == DType::UInt64; }))
    return in(double(), DType::Float64);
  return in(std::int64_t(), DType::Int64);
}

class Differ {
 public:
  void compare(const Key& key, const Node& before, const Node& after) {
    for (const Node* side : {&before, &after}) {
      if (const auto* damaged = side->as<Damaged>()) return note(key, Change::Unreadable, damaged->error);
    }
    if (before.as<TensorDict>() != nullptr && after.as<TensorDict>() != nullptr)
      return compareDicts(key, *before.as<TensorDict>(), *after.as<TensorDict>());
    if (before.kind() != after.kind())
      return note(key, Change::Retyped, fmt::format("{} to {}", kindName(before.kind()), kindName(after.kind())));
    if (before.values() != nullptr) return compareLeaves(key, before, after);
    const auto contentOf = [](const Node& node) {
      if (const auto* value = node.as<Value>()) return value->json->dump();
      const SourcePtr& pickle = node.as<Opaque>()->pickle;
      const std::vector<std::byte> bytes =
          pickle ? readAll({pickle, DType::UInt8, Shape{pickle->byteSize()}}) : std::vector<std::byte>();
      return node.as<Opaque>()->description + std::string(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    };
    if (contentOf(before) != contentOf(after)) m_found.push_back({key, Change::Values, "non-tensor data", 1, NAN});
  }

  std::vector<Difference> finish(Tolerance tolerance, const Job& job) {
    scanLeaves(m_before, job, [&](std::size_t i, const Job& part) {
      Difference& own = m_found[m_places[i]];
      try {
        const Mismatches found = compareValues(m_before[i].values, m_after[i], tolerance, part);
        own = {own.key, Change::Values, {}, found.count, found.largest, unravel(found.first, m_after[i].shape())};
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

  void compareDicts(const Key& key, const TensorDict& before, const TensorDict& after) {
    // A lazy stack equals its dense copy.
    const bool byMembers = before.traits().stackDim == after.traits().stackDim;
    const auto entriesOf = [byMembers](const TensorDict& dict) {
      return dict.isStack() && !byMembers ? dict.stackedViews() : dict.entries();
    };
    for (const Entry& entry : entriesOf(before)) {
      const Node* other = after.child(entry.name);
      other != nullptr ? compare(childKey(key, entry.name), entry.node, *other)
                       : note(childKey(key, entry.name), Change::Removed);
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

  std::vector<Difference> m_found;
  std::vector<Leaf> m_before;  // whose values are still to be compared
  std::vector<Tensor> m_after;
  std::vector<std::size_t> m_places;
};

}  // namespace

std::string_view changeWord(Change change) {
  constexpr std::array kWords{"added", "removed", "shape", "dtype", "values", "unreadable"};
  return kWords[static_cast<std::size_t>(change)];
}

std::string describeDifference(const Difference& difference) {
  if (difference.change != Change::Values || !difference.detail.empty()) return difference.detail;
  return fmt::format("{}, by up to {:.6g}, first at {}", formatCount(difference.count, "value", "values"),
                     difference.largest, formatShape(difference.first));
}

Dataset subtractDatasets(const Dataset& before, const Dataset& after, const Selection& selection) {
  const Tensor from = resolveValues(before, selection);
  const Tensor to = resolveValues(after, selection);
  if (from.shape() != to.shape()) throw Error(ErrorKind::Argument, "the shapes differ", {}, formatKey(selection.key));
  TensorDict dict;
  dict.set({selection.key.back() + " difference"}, computed(Binary::Subtract, to, from));
  return {.name = after.name + " − " + before.name,
          .root = dict,
          .originPath = before.protectedPath(),
          .isTemporary = true};
}

std::vector<Difference> diffNodes(const Node& before, const Node& after, Tolerance tolerance, const Job& job) {
  Differ differ;
  differ.compare({}, before, after);
  return differ.finish(tolerance, job);
}

}  // namespace tdscope
