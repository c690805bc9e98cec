#include "core/analysis/density.h"

#include <algorithm>
#include <array>

#include "core/tensor/blocks.h"
#include "core/tensor/convert.h"

namespace tdscope {
namespace {

class DensityPart {
 public:
  DensityPart(Density frame, DType xType, DType yType)
      : m_found(std::move(frame)),
        m_xType(xType),
        m_yType(yType),
        m_xScale(scaleOf(m_found.x, m_found.width)),
        m_yScale(scaleOf(m_found.y, m_found.height)) {}

  void add(const Block& block) {
    m_found.counts.resize(static_cast<std::size_t>(m_found.width * m_found.height));
    if (block.isHole()) return addPair(holeValue(m_xType), holeValue(m_yType), block.positions);
    constexpr std::int64_t kChunk = 1024;
    std::array<double, kChunk> xs;  // NOLINT(*-member-init): filled by toReals
    std::array<double, kChunk> ys;  // NOLINT(*-member-init)
    for (std::int64_t at = 0; at < block.count(); at += kChunk) {
      const std::int64_t count = std::min(kChunk, block.count() - at);
      toReals(m_xType, block.data[0] + at * itemBytes(m_xType), xs.data(), count);
      toReals(m_yType, block.data[1] + at * itemBytes(m_yType), ys.data(), count);
      for (std::int64_t i = 0; i < count; ++i) {
        addPair(xs[static_cast<std::size_t>(i)], ys[static_cast<std::size_t>(i)],
                Range{0, 1}.shifted(block.positions.begin + at + i));
      }
    }
  }

  void merge(const DensityPart& later) {
    const Density& other = later.m_found;
    m_found.counts.resize(static_cast<std::size_t>(m_found.width * m_found.height));
    for (std::size_t i = 0; i < other.counts.size(); ++i) m_found.counts[i] += other.counts[i];
    m_found.inside += other.inside;
    m_found.outside += other.outside;
    m_found.notFinite += other.notFinite;
    m_found.points.insert(m_found.points.end(), other.points.begin(), other.points.end());
    if (m_found.inside > kMostDensityPoints) m_found.points.clear();
  }

  [[nodiscard]] const Density& found() const { return m_found; }

 private:
  /// Halves, since the width of a range of doubles may not be a double.
  static double scaleOf(ValueRange range, std::int64_t cells) {
    const double scale = static_cast<double>(cells) / (range.high / 2 - range.low / 2);
    return std::isfinite(scale) ? scale : 0;
  }

  void addPair(double x, double y, Range positions) {
    Density& found = m_found;
    if (!found.x.holds(x) || !found.y.holds(y)) {
      (std::isfinite(x) && std::isfinite(y) ? found.outside : found.notFinite) += positions.size();
      return;
    }
    const auto column = std::min(static_cast<std::int64_t>((x / 2 - found.x.low / 2) * m_xScale), found.width - 1);
    const auto row = std::min(static_cast<std::int64_t>((y / 2 - found.y.low / 2) * m_yScale), found.height - 1);
    found.counts[static_cast<std::size_t>(row * found.width + column)] += positions.size();
    found.inside += positions.size();
    if (found.inside > kMostDensityPoints) return;
    for (std::int64_t at = positions.begin; at < positions.end; ++at) found.points.push_back({x, y, at});
  }

  Density m_found;
  DType m_xType;
  DType m_yType;
  double m_xScale;
  double m_yScale;
};

}  // namespace

Density computeDensity(const Tensor& xs, const Tensor& ys, Density frame, const Job& job) {
  constexpr std::int64_t kMostGrids = 16;
  const auto add = [](DensityPart& part, const Block& block) { part.add(block); };
  return foldBlocks(BlockReader({xs, ys}, kMostGrids), job, DensityPart(std::move(frame), xs.dtype(), ys.dtype()), add)
      .found();
}

}  // namespace tdscope
