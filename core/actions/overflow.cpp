#include "core/actions/overflow.h"

#include <fmt/core.h>

#include "core/analysis/statistics.h"
#include "core/base/text.h"
#include "core/dict/leaf_scan.h"
#include "core/tensor/convert.h"
#include "core/tensor/load_scalar.h"

namespace tdscope {
namespace {

bool canOverflow(DType from, DType to) {
  if (from == to || to == DType::Bool) return false;
  return info(from).lowest < info(to).lowest || info(from).highest > info(to).highest ||
         (isIntegral(to) && !isIntegral(from));
}

/// A complex leaf's parts, which are what gets cast.
Tensor partsOf(const Tensor& leaf, DType to) {
  Layout layout = leaf.layout();
  const DType part = partType(leaf.dtype());
  if (isComplex(leaf.dtype()) && isComplex(to)) layout.axes.push_back({2, itemBytes(part), nullptr});
  return {leaf.source(), part, std::move(layout)};
}

bool fits(const Scalar& value, DType to) {
  const auto* whole = std::get_if<std::int64_t>(&value);
  const auto* large = std::get_if<std::uint64_t>(&value);
  const double real = toDouble(value);
  if (isIntegral(to)) {
    long double exact = std::trunc(real);
    if (whole != nullptr) exact = static_cast<long double>(*whole);
    if (large != nullptr) exact = static_cast<long double>(*large);
    return exact >= info(to).lowest && exact <= info(to).highest;
  }
  // A value a little past the largest may still round down to it, so the cast itself decides.
  alignas(double) std::array<std::byte, sizeof(double)> cast{};
  convertValues(DType::Float64, reinterpret_cast<const std::byte*>(&real), partType(to), cast.data(), 1);
  return std::isfinite(toDouble(loadScalar(partType(to), cast.data()))) && (real >= 0 || info(to).lowest < 0);
}

std::string overflowOf(const Leaf& leaf, DType to, const Job& job) {
  const Statistics stats = computeStatistics(partsOf(leaf.values, to), job);
  if (stats.finite && !(fits(stats.finite->min, to) && fits(stats.finite->max, to))) {
    return fmt::format("{} would overflow: its values run from {} to {}, but {} holds {:.20g} to {:.20g}.",
                       formatKey(leaf.key), formatScalar(stats.finite->min), formatScalar(stats.finite->max),
                       dtypeName(to), info(to).lowest, info(to).highest);
  }
  if (isIntegral(to) && stats.nan + stats.inf > 0) {
    return fmt::format("{} has {} that {} cannot hold.", formatKey(leaf.key),
                       formatCount(stats.nan + stats.inf, "NaN or infinite value", "NaN or infinite values"),
                       dtypeName(to));
  }
  return {};
}

}  // namespace

std::vector<std::string> findOverflows(const std::vector<Leaf>& leaves, const std::vector<DType>& dtypes,
                                       const Job& job) {
  std::vector<Leaf> suspects;
  std::vector<DType> targets;
  for (std::size_t i = 0; i < leaves.size(); ++i) {
    if (!canOverflow(leaves[i].values.dtype(), dtypes[i]) || leaves[i].values.storage().kind == StorageKind::None)
      continue;
    suspects.push_back(leaves[i]);
    targets.push_back(dtypes[i]);
  }
  std::vector<std::string> sentences(suspects.size());
  scanLeaves(suspects, job,
             [&](std::size_t i, const Job& part) { sentences[i] = overflowOf(suspects[i], targets[i], part); });
  std::erase(sentences, std::string());
  return sentences;
}

}  // namespace tdscope
