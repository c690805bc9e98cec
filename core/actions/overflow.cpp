#include "core/actions/overflow.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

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

bool fitsIntegerType(const Scalar& value, DType to) {
  if (const auto* large = std::get_if<std::uint64_t>(&value)) return *large <= highestInteger(to);
  if (const auto* whole = std::get_if<std::int64_t>(&value)) {
    return *whole >= static_cast<std::int64_t>(info(to).lowest) && std::cmp_less_equal(*whole, highestInteger(to));
  }
  // The first integer past the range is a power of two, so a double holds it even where it cannot hold the last inside.
  const double pastHighest = static_cast<double>(highestInteger(to)) + 1;
  const double truncated = std::trunc(toDouble(value));
  return truncated >= info(to).lowest && truncated < pastHighest;
}

bool fits(const Scalar& value, DType to) {
  if (isIntegral(to)) return fitsIntegerType(value, to);
  const double real = toDouble(value);
  // A value a little past the largest may still round down to it, so the cast itself decides.
  alignas(double) std::array<std::byte, sizeof(double)> cast{};
  convertValues(DType::Float64, reinterpret_cast<const std::byte*>(&real), partType(to), cast.data(), 1);
  return std::isfinite(toDouble(loadScalar(partType(to), cast.data()))) && (real >= 0 || info(to).lowest < 0);
}

std::string formatRangeOf(DType dtype) {
  if (isIntegral(dtype))
    return fmt::format("{} to {}", static_cast<std::int64_t>(info(dtype).lowest), highestInteger(dtype));
  return fmt::format("{:.20g} to {:.20g}", info(dtype).lowest, info(dtype).highest);
}

std::string overflowOf(const Leaf& leaf, DType to, const Job& job) {
  const Statistics stats = computeStatistics(partsOf(leaf.values, to), job);
  if (stats.finite && !(fits(stats.finite->min, to) && fits(stats.finite->max, to))) {
    return fmt::format("{} would overflow: its values run from {} to {}, but {} holds {}.", formatKey(leaf.key),
                       formatScalar(stats.finite->min), formatScalar(stats.finite->max), dtypeName(to),
                       formatRangeOf(to));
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
