#include "core/analysis/density.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/tensor/convert.h"

namespace tdscope {
namespace {

/// Counts pairs of values into the cells of a Density.
class PairCounter {
 public:
  explicit PairCounter(Density& found)
      : m_found(found), m_xScale(scaleOf(found.x, found.width)), m_yScale(scaleOf(found.y, found.height)) {}

  /// The same pair is at each of these positions.
  void add(double x, double y, Range positions) {
    Density& found = m_found;
    if (!found.x.holds(x) || !found.y.holds(y)) {
      if (std::isfinite(x) && std::isfinite(y)) {
        found.outside += positions.size();
      } else {
        found.notFinite += positions.size();
      }
      return;
    }
    const auto column = std::min(static_cast<std::int64_t>((x / 2 - found.x.low / 2) * m_xScale), found.width - 1);
    const auto row = std::min(static_cast<std::int64_t>((y / 2 - found.y.low / 2) * m_yScale), found.height - 1);
    found.counts[static_cast<std::size_t>(row * found.width + column)] += positions.size();
    found.inside += positions.size();
    if (found.inside > kMostDensityPoints) return;
    for (std::int64_t at = positions.begin; at < positions.end; ++at) found.points.push_back({x, y, at});
  }

 private:
  /// Halves, since the width of a range of doubles may not be a double.
  static double scaleOf(ValueRange range, std::int64_t cells) {
    const double scale = static_cast<double>(cells) / (range.high / 2 - range.low / 2);
    return std::isfinite(scale) ? scale : 0;
  }

  Density& m_found;
  double m_xScale;
  double m_yScale;
};

void allocateCounts(Density& found) { found.counts.resize(static_cast<std::size_t>(found.width * found.height)); }

}  // namespace

void PartialDensity::add(const Block& block) {
  allocateCounts(found);
  PairCounter counter(found);
  if (block.isHole()) {
    counter.add(holeValue(xType), holeValue(yType), block.positions);
    return;
  }
  constexpr std::int64_t kChunk = 1024;
  std::array<double, kChunk> xs;  // NOLINT(*-member-init): filled by toReals
  std::array<double, kChunk> ys;  // NOLINT(*-member-init)
  for (std::int64_t at = 0; at < block.count(); at += kChunk) {
    const std::int64_t count = std::min(kChunk, block.count() - at);
    toReals(xType, block.data[0] + at * itemBytes(xType), xs.data(), count);
    toReals(yType, block.data[1] + at * itemBytes(yType), ys.data(), count);
    for (std::int64_t i = 0; i < count; ++i) {
      counter.add(xs[static_cast<std::size_t>(i)], ys[static_cast<std::size_t>(i)],
                  Range{0, 1}.shifted(block.positions.begin + at + i));
    }
  }
}

void PartialDensity::merge(const PartialDensity& later) {
  const Density& other = later.found;
  allocateCounts(found);
  for (std::size_t i = 0; i < other.counts.size(); ++i) found.counts[i] += other.counts[i];
  found.inside += other.inside;
  found.outside += other.outside;
  found.notFinite += other.notFinite;
  if (found.inside <= kMostDensityPoints)
    found.points.insert(found.points.end(), other.points.begin(), other.points.end());
}

Density PartialDensity::finish() && {
  allocateCounts(found);
  if (found.inside > kMostDensityPoints) found.points.clear();
  return std::move(found);
}

ScanPlan<PartialDensity> planDensity(const Tensor& xs, const Tensor& ys, Density frame) {
  constexpr std::int64_t kMostGrids = 16;
  return planFold<PartialDensity>(BlockReader({xs, ys}, kMostGrids), {xs.dtype(), ys.dtype(), std::move(frame)});
}

Density computeDensity(const Tensor& xs, const Tensor& ys, Density frame, const Job& job) {
  return planDensity(xs, ys, std::move(frame)).run(job);
}

}  // namespace tdscope
