#include "core/search/zones.h"

#include "core/dict/walk.h"
#include "core/views/plots/grid_query.h"

namespace tdscope {
namespace {

/// The columns of a leaf's rows in which a view of it has values.
Range columnsReached(const Tensor& view, const Tensor& leaf) {
  const std::int64_t rowBytes = leaf.byteSize() / leaf.size(0);
  const std::int64_t itemSize = itemBytes(leaf.dtype());
  Layout inRow{view.layout().byteOffset - leaf.layout().byteOffset};
  for (const Axis& axis : view.layout().axes) {
    if (axis.byteStride % rowBytes != 0) inRow.axes.push_back(axis);
  }
  Range bytes = inRow.bounds(itemSize);
  bytes = bytes.shifted(-floorDiv(bytes.begin, rowBytes) * rowBytes);
  return bytes.end <= rowBytes ? Range{bytes.begin / itemSize, ceilDiv(bytes.end, itemSize)}
                               : Range{0, rowBytes / itemSize};
}

/// `summary` is of the leaf's rows that count, as `ring` numbers them.
BoundsOfRun boundsFromSummary(const Tensor& view, const Tensor& leaf, const ExtremesGrid& summary, Ring ring) {
  const Range columns = columnsReached(view, leaf);
  const Range cells{columns.begin / summary.columnStep, ceilDiv(columns.end, summary.columnStep)};
  const ExtremesGrid bands = summary.coarsened({0, summary.height}, cells, 1, cells.size());
  const std::int64_t rowBytes = leaf.byteSize() / leaf.size(0);
  return [=, start = leaf.layout().byteOffset](Range positions) {
    const Range bytes = bytesSpanned(view, positions).shifted(-start);
    const Range rows{bytes.begin / rowBytes, ceilDiv(bytes.end, rowBytes)};
    if (rows.end > ring.rowCount) return Bounds();
    Extremes all;
    for (const Range& side : {rows.clippedTo({0, ring.oldestRow}), rows.clippedTo({ring.oldestRow, ring.rowCount})}) {
      if (side.empty()) continue;
      for (auto band = ring.ageOf(side.begin) / bands.rowStep; band <= ring.ageOf(side.end - 1) / bands.rowStep; ++band)
        all.merge(bands.at(band, 0));
    }
    return Bounds::of(all);
  };
}

bool isViewOf(const Tensor& view, const Tensor& leaf) {
  return view.source() == leaf.source() && view.dtype() == leaf.dtype() && !isComplex(leaf.dtype()) &&
         leaf.rank() > 0 && leaf.isContiguous() && view.elementCount() > 0 &&
         view.bounds().clippedTo(leaf.bounds()) == view.bounds();
}

}  // namespace

std::vector<Zone> keptZonesOf(ScanContext& context, const Tensor& values) {
  if (context.job().scans().kept == nullptr || values.elementCount() == 0) return {};
  const Dataset& dataset = context.dataset();
  const std::vector<Leaf> leaves = leavesOf(dataset.root);
  std::int64_t mostBands = 0;
  const BoundsOfRun boundsOf = boundsOfComputed(values, [&](const Tensor& view) -> BoundsOfRun {
    for (const auto& [key, leaf] : leaves) {
      if (!isViewOf(view, leaf) || dataset.root.at(key).as<Tensor>() == nullptr) continue;
      const auto scan = summaryScanOf(context, {LeafInput::of(dataset, {key})});
      const auto summary = scan ? CachedScan(context, *scan).findKept() : std::nullopt;
      if (!summary) continue;
      mostBands = std::max(mostBands, summary->height);
      const Ring ring{resolveValues(dataset, {key}).size(0), ringOf(dataset, {key}).oldestRow};
      return boundsFromSummary(view, leaf, *summary, ring);
    }
    return {};
  });
  if (!boundsOf) return {};
  // Finer than the bands, with which they do not line up.
  constexpr std::int64_t kMostZones = 1 << 16;
  const std::int64_t length = ceilDiv(values.elementCount(), std::min(4 * mostBands, kMostZones));
  std::vector<Zone> zones;
  for (std::int64_t first = 0; first < values.elementCount(); first += length) {
    const Range positions{first, std::min(first + length, values.elementCount())};
    zones.push_back({positions, boundsOf(positions)});
  }
  return zones;
}

Ranges positionsOfZones(const std::vector<Zone>& zones, FunctionRef<bool(const Bounds&)> isWanted) {
  Ranges positions;
  for (const Zone& zone : zones) {
    if (isWanted(zone.bounds)) appendRange(positions, zone.positions);
  }
  return positions;
}

}  // namespace tdscope
