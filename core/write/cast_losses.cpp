#include "core/write/cast_losses.h"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

#include "core/analysis/statistics.h"
#include "core/base/text.h"
#include "core/dict/leaf_scan.h"
#include "core/tensor/convert.h"
#include "core/tensor/reading/blocks.h"
#include "core/tensor/reading/load_scalar.h"
#include "core/tensor/sources/derived.h"

namespace tdscope {
namespace {

/// How many bits of a whole number the type holds, at least.
int exactBitsOf(DType dtype) {
  switch (partType(dtype)) {
    case DType::Float64: return std::numeric_limits<double>::digits;
    case DType::Float32: return std::numeric_limits<float>::digits;
    case DType::Float16:
    case DType::BFloat16: return 8;
    default: return 0;
  }
}

bool mayOverflow(DType from, DType to) {
  const bool hasNonFinite = !isIntegral(from) && (isIntegral(to) || itemBytes(to) == 1);
  return hasNonFinite || info(from).lowest < info(to).lowest || info(from).highest > info(to).highest;
}

/// Of values within range.
bool mayChange(DType from, DType to) {
  return isIntegral(from) ? !isIntegral(to) && itemBytes(from) * 8 > exactBitsOf(to) : isIntegral(to);
}

bool dropsImaginaryPart(DType from, DType to) { return isComplex(from) && !isComplex(to); }

bool mayLose(DType from, DType to) {
  return from != to && (mayOverflow(from, to) || mayChange(from, to) || dropsImaginaryPart(from, to));
}

/// A complex leaf's parts along one more dimension.
Tensor partsOf(const Tensor& leaf) {
  Layout layout = leaf.layout();
  const DType part = partType(leaf.dtype());
  if (isComplex(leaf.dtype())) layout.axes.push_back({2, itemBytes(part), nullptr});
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

double afterCast(double real, DType to) {
  alignas(double) std::array<std::byte, sizeof(double)> cast{};
  convertValues(DType::Float64, reinterpret_cast<const std::byte*>(&real), partType(to), cast.data(), 1);
  return toDouble(loadScalar(partType(to), cast.data()));
}

bool fits(const Scalar& value, DType to) {
  if (isIntegral(to)) return fitsIntegerType(value, to);
  // A value a little past the largest may still round down to it, so the cast itself decides.
  const double real = toDouble(value);
  return std::isfinite(afterCast(real, to)) && (real >= 0 || info(to).lowest < 0);
}

std::string formatRangeOf(DType dtype) {
  if (isIntegral(dtype))
    return fmt::format("{} to {}", static_cast<std::int64_t>(info(dtype).lowest), highestInteger(dtype));
  return fmt::format("{:.20g} to {:.20g}", info(dtype).lowest, info(dtype).highest);
}

/// This and the next say what is wrong, or else are empty.
std::string overflowOf(const Tensor& values, DType to, const Job& job) {
  const Statistics stats = computeStatistics(values, job);
  if (stats.finite && !(fits(stats.finite->min, to) && fits(stats.finite->max, to))) {
    return fmt::format("they run from {} to {}, and would overflow {}", formatScalar(stats.finite->min),
                       formatScalar(stats.finite->max), formatRangeOf(to));
  }
  const bool holdsInfinity = !isIntegral(to) && std::isinf(afterCast(std::numeric_limits<double>::infinity(), to));
  const std::int64_t lost = (isIntegral(to) ? stats.nan : 0) + (holdsInfinity ? 0 : stats.inf);
  return lost > 0 ? formatCount(lost, "NaN or infinite value", "NaN or infinite values") : "";
}

std::string changeOf(const Tensor& values, DType to, const Job& job) {
  struct FirstChange {
    std::string text;
    void merge(const FirstChange& later) { text = text.empty() ? later.text : text; }
  };
  const DType from = values.dtype();
  const std::int64_t itemSize = itemBytes(from);
  const Tensor andBack = castLazily(castLazily(values, to), from);
  const auto look = [&](FirstChange& first, const Block& block) {
    if (block.isHole() || !first.text.empty()) return;
    if (std::memcmp(block.data[0], block.data[1], static_cast<std::size_t>(block.count() * itemSize)) == 0) return;
    for (std::int64_t i = 0; i < block.count() && first.text.empty(); ++i) {
      const Scalar before = loadScalar(from, block.data[0] + i * itemSize);
      const Scalar after = loadScalar(from, block.data[1] + i * itemSize);
      if (before != after) first.text = formatScalar(before) + " would become " + formatScalar(after);
    }
  };
  return foldBlocks(BlockReader({values, andBack}), job, FirstChange(), look).text;
}

Losses lossesOfCast(const Leaf& leaf, DType to, const Job& job) {
  Losses losses;
  const DType from = leaf.values.dtype();
  Tensor values = partsOf(leaf.values);
  if (dropsImaginaryPart(from, to)) {
    if (computeStatistics(values[{Ellipsis{}, 1}], job.part(0, 1)).zeros < leaf.values.elementCount())
      losses.push_back({leaf.key, LossKind::Data, "imaginary parts"});
    values = values[{Ellipsis{}, 0}];
  }
  std::string detail = mayOverflow(from, to) ? overflowOf(values, to, job) : "";
  if (detail.empty() && mayChange(from, to)) detail = changeOf(values, partType(to), job);
  if (!detail.empty())
    losses.push_back({leaf.key, LossKind::Data, fmt::format("values that {} cannot hold", dtypeName(to)), detail});
  return losses;
}

}  // namespace

Losses lossesOfCasts(const std::vector<Leaf>& leaves, const std::vector<DType>& dtypes, const Job& job) {
  std::vector<Leaf> suspects;
  std::vector<DType> targets;
  for (std::size_t i = 0; i < dtypes.size(); ++i) {
    const DType from = leaves[i].values.dtype();
    const DType to = dtypes[i];
    if (!mayLose(from, to) || leaves[i].values.storage().kind == StorageKind::None) continue;
    suspects.push_back(leaves[i]);
    targets.push_back(to);
  }
  std::vector<Losses> each(suspects.size());
  scanLeaves(suspects, job,
             [&](std::size_t i, const Job& part) { each[i] = lossesOfCast(suspects[i], targets[i], part); });
  Losses all;
  for (const Losses& own : each) addLosses(all, own);
  return all;
}

CastCheck::CastCheck(std::vector<Leaf> leaves, std::vector<DType> dtypes)
    : m_leaves(std::move(leaves)),
      m_dtypes(std::move(dtypes)),
      m_hasInfinity(std::make_shared<std::vector<std::atomic<bool>>>(m_leaves.size())) {}

bool CastCheck::isWatched(std::size_t place) const {
  const DType from = m_leaves[place].values.dtype();
  const DType to = m_dtypes[place];
  return info(from).kind == DTypeClass::Float && info(to).kind == DTypeClass::Float && itemBytes(to) > 1 &&
         mayLose(from, to);
}

Tensor CastCheck::cast(std::size_t place, const Tensor& values) const {
  if (!isWatched(place)) return castLazily(values, m_dtypes[place]);
  const auto convert = [flags = m_hasInfinity, place](DType from, const std::byte* in, DType to, std::byte* out,
                                                      std::int64_t count) {
    if (convertNotingInfinity(from, in, to, out, count)) (*flags)[place] = true;
  };
  return convertLazily(values, m_dtypes[place], convert, "cast when read");
}

bool CastCheck::scansFirst() const {
  for (std::size_t i = 0; i < m_leaves.size(); ++i) {
    if (!isWatched(i) && mayLose(m_leaves[i].values.dtype(), m_dtypes[i])) return true;
  }
  return false;
}

Losses CastCheck::lossesBefore(const Job& job) const {
  return lossesWhere([&](std::size_t i) { return !isWatched(i); }, job);
}

Losses CastCheck::lossesAfter(const Job& job) const {
  return lossesWhere([&](std::size_t i) { return (*m_hasInfinity)[i].load(); }, job);
}

Losses CastCheck::lossesUnread(const Job& job) const {
  return lossesWhere([&](std::size_t i) { return isWatched(i); }, job);
}

Losses CastCheck::lossesWhere(FunctionRef<bool(std::size_t)> isChosen, const Job& job) const {
  std::vector<DType> dtypes = m_dtypes;
  for (std::size_t i = 0; i < dtypes.size(); ++i) {
    if (!isChosen(i)) dtypes[i] = m_leaves[i].values.dtype();
  }
  return lossesOfCasts(m_leaves, dtypes, job);
}

}  // namespace tdscope
