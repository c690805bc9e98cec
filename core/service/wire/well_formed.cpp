#include "core/service/wire/well_formed.h"

#include <algorithm>
#include <cmath>
#include <initializer_list>

namespace tdscope {
namespace {

/// No screen has more pixels along a side, and no request has a use for more cells.
constexpr std::int64_t kLongestScreenSide = 1 << 16;

bool allWithin(std::int64_t low, std::int64_t high, std::initializer_list<std::int64_t> values) {
  return std::ranges::all_of(values, [=](std::int64_t value) { return value >= low && value <= high; });
}

/// Sums of a few of these cannot overflow.
bool areCounts(std::initializer_list<std::int64_t> values) { return allWithin(0, kMaxTensorBytes, values); }

bool fillsRectangle(std::size_t count, std::int64_t height, std::int64_t width) {
  return isWellFormed(Shape{height, width}) && count == static_cast<std::size_t>(height * width);
}

bool isBinCount(std::size_t bins) { return bins >= 1 && bins <= kMaxHistogramBins; }

}  // namespace

bool isWellFormed(const Shape& shape) {
  std::int64_t product = 1;
  for (const std::int64_t size : shape) {
    if (size < 0 || (size > 0 && __builtin_mul_overflow(product, size, &product))) return false;
  }
  return product <= kMaxTensorBytes;
}

bool isWellFormed(const Range& range) {
  return allWithin(-2 * kMaxTensorBytes, 2 * kMaxTensorBytes, {range.begin, range.end});
}

bool isWellFormed(const Slice& slice) { return slice.step != 0; }

bool isWellFormed(const Catalog& catalog) {
  const std::vector<CatalogEntry>& entries = catalog.entries;
  if (entries.empty() || entries[0].parent != 0 || entries[0].end != entries.size()) return false;
  // Walks of the tree recurse. No format that is read nests this deep.
  constexpr std::size_t kDeepest = 2048;
  std::vector<std::size_t> ancestors;
  for (std::size_t place = 0; place < entries.size(); ++place) {
    const CatalogEntry& entry = entries[place];
    while (!ancestors.empty() && entries[ancestors.back()].end == place) ancestors.pop_back();
    if (place > 0 && (entry.parent != ancestors.back() || entry.end > entries[entry.parent].end)) return false;
    if (entry.end <= place || entry.details >= catalog.details.size() || !areCounts({entry.byteSize})) return false;
    ancestors.push_back(place);
    if (ancestors.size() > kDeepest) return false;
  }
  return true;
}

bool isWellFormed(const DatasetFacts& facts) {
  const RowModel& rows = facts.rows;
  if (facts.batchSize.empty()) return !rows.filledRows && rows.oldestRow == 0;
  return allWithin(0, facts.batchSize[0], {rows.filledRows.value_or(0), rows.oldestRow});
}

bool isWellFormed(const Density& density) {
  return allWithin(1, kLongestScreenSide, {density.width, density.height}) &&
         fillsRectangle(density.counts.size(), density.height, density.width);
}

bool isWellFormed(const EntryDetails& details) { return details.componentRank <= kMaxRank; }

bool isWellFormed(const EpisodeCounts& counts) {
  return areCounts({counts.all, counts.kept, counts.dropped, counts.firstNumber});
}

bool isWellFormed(const EpisodePage& page) { return !page.episodes.empty() || page.agentReturns.empty(); }

bool isWellFormed(const EpisodeSummary& episode) { return areCounts({episode.start, episode.length, episode.number}); }

bool isWellFormed(const ExtremesGrid& grid) {
  return fillsRectangle(grid.cells.size(), grid.height, grid.width) && grid.rowStep > 0 && grid.columnStep > 0 &&
         allWithin(0, 4 * kMaxTensorBytes / grid.rowStep, {grid.height}) &&
         allWithin(0, 4 * kMaxTensorBytes / grid.columnStep, {grid.width}) && (grid.height == 0) == (grid.width == 0);
}

bool isWellFormed(const FoundEpisodes& found) {
  return found.timeAxis < found.batchSize.size() && allWithin(0, elementCount(found.batchSize), {found.count});
}

bool isWellFormed(const FoundRows& found) {
  const std::int64_t rows = elementCount(found.batchSize);
  return allWithin(std::ssize(found.positions), rows, {found.count}) &&
         (found.cells.empty() || found.cells.size() == found.positions.size()) &&
         std::ranges::all_of(found.positions, [rows](std::int64_t at) { return at >= 0 && at < rows; });
}

bool isWellFormed(const GridAnswer& answer) { return areCounts({answer.firstRow, answer.firstColumn}); }

bool isWellFormed(const Growth& growth) { return areCounts({growth.newSteps.value_or(0), growth.readRows}); }

bool isWellFormed(const Histogram& histogram) {
  return std::ranges::all_of(histogram.counts, [](std::int64_t count) { return areCounts({count}); });
}

bool isWellFormed(const HistogramAnswer& answer) {
  return answer.quantiles.empty() || answer.quantiles.size() == kShownQuantiles.size();
}

bool isWellFormed(const Picture& picture) {
  return allWithin(1, kLongestScreenSide,
                   {picture.tileWidth, picture.tileHeight, picture.tilesAcross, picture.tilesShown}) &&
         allWithin(1, kMaxTensorBytes / kLongestScreenSide, {picture.pixelStep});
}

bool isWellFormed(const Plan& plan) { return plan.leaves.size() == plan.preview.leaves().size(); }

bool isWellFormed(const Ranking& ranking) {
  return std::ranges::all_of(ranking.rows,
                             [&](const RankedRow& each) { return ravel(each.row, ranking.batchSize).has_value(); });
}

bool isWellFormed(const Ring& ring) {
  return areCounts({ring.rowCount}) && allWithin(0, ring.rowCount, {ring.oldestRow});
}

bool isWellFormed(const RowAxis& rows) {
  return areCounts({rows.first, rows.count}) && rows.step > 0 && rows.step <= kMaxTensorBytes &&
         rows.count <= 2 * kMaxTensorBytes / rows.step && std::ranges::all_of(rows.picked, [](Range run) {
           return areCounts({run.begin, run.size()});
         });
}

bool isWellFormed(const Series& series) {
  return std::ranges::all_of(
             series.steps,
             [&](const SeriesStep& step) { return step.place < series.steps.size() + series.unrelated.size(); }) &&
         std::ranges::all_of(
             series.unrelated,
             [&](std::size_t place) { return place < series.steps.size() + series.unrelated.size(); }) &&
         std::ranges::all_of(series.layers,
                             [&](const SeriesLayer& layer) { return layer.cells.size() == series.steps.size(); });
}

bool isWellFormed(const ShadedGrid& grid) { return !grid.range || !(grid.range->high < grid.range->low); }

bool isWellFormed(const Subject& subject) {
  if (subject.readable && (!subject.dtype || elementCount(subject.shape) == 0)) return false;
  if (subject.kind == NodeKind::Tensor && subject.tableColumns > subject.columnCount()) return false;
  if (subject.rows.linked && subject.wholeShape.empty()) return false;
  return areCounts({subject.tableColumns}) && subject.featureRank <= kMaxRank;
}

bool isWellFormed(const TablePage& page) {
  const auto length = [](Range range) { return std::max<std::int64_t>(range.size(), 0); };
  return fillsRectangle(page.cells.size(), length(page.rows), length(page.columns)) &&
         page.reals.size() == page.cells.size();
}

bool isWellFormed(const TokenRow& row) {
  return areCounts({row.firstPosition, row.length, row.sequenceCount}) && std::ssize(row.ids) <= kMostTokens;
}

bool isWellFormed(const TokenValues& values) { return areCounts({values.first, values.skipped}); }

bool isWellFormed(const Totals& totals) {
  return areCounts({totals.leaves, totals.damaged}) && totals.bytes >= 0 && totals.mappedBytes >= 0;
}

bool isWellFormed(const ChannelsRequest& request) { return request.axis < kMaxRank; }

bool isWellFormed(const DistributionRequest& request) { return isBinCount(request.mostBins); }

bool isWellFormed(const FindRequest& request) { return allWithin(0, kMostFoundRows, {request.limit}); }

bool isWellFormed(const GridRequest& request) {
  return allWithin(1, kLongestScreenSide, {request.mostHeight, request.mostWidth}) && request.columnLimit > 0 &&
         allWithin(1, kLongestAverageWindow, {request.averageWindow});
}

bool isWellFormed(const HeldTensor& tensor) {
  if (tensor.byteStrides.size() != tensor.shape.size() || tensor.shape.size() > kMaxRank) return false;
  constexpr auto kMostReach = static_cast<double>(kMaxTensorBytes);
  double reach = 0;
  for (std::size_t i = 0; i < tensor.shape.size(); ++i)
    reach += std::abs(static_cast<double>(tensor.byteStrides[i])) * static_cast<double>(tensor.shape[i]);
  return reach <= kMostReach && areCounts({tensor.itemBytes, static_cast<std::int64_t>(tensor.address)});
}

bool isWellFormed(const HistogramRequest& request) { return isBinCount(request.mostBins); }

bool isWellFormed(const LeafScanRequest& request) { return request.mostBins <= kMaxHistogramBins; }

bool isWellFormed(const LiveState& state) {
  return std::ranges::all_of(state.marks,
                             [](const WriteMark& mark) {
                               return areCounts({mark.filledRows, mark.oldestRow});
                             }) &&
         std::ranges::all_of(state.rowsSinceNan, [](const auto& each) { return areCounts({each.second}); });
}

bool isWellFormed(const PictureRequest& request) {
  return request.aspect > 0.01 && request.aspect < 100 && allWithin(1, 4 * kUsualPictureSide, {request.mostSide});
}

bool isWellFormed(const Plane& plane) {
  return plane.down != plane.across && std::max(plane.down, plane.across) < plane.at.size();
}

bool isWellFormed(const ScatterRequest& request) { return allWithin(1, 4096, {request.width, request.height}); }

bool isWellFormed(const StorageRequest& request) { return request.stretches >= 1 && request.stretches <= 4096; }

bool isWellFormed(const TableRequest& request) {
  constexpr std::int64_t kMostTableCells = 4'000'000;
  const std::int64_t rows = std::max<std::int64_t>(request.rows.size(), 1);
  return rows <= kMostTableCells && request.columns.size() <= kMostTableCells / rows;
}

bool isWellFormed(const BenchmarkRequest& request) { return request.repetitions >= 1 && request.secondsEach >= 0; }

}  // namespace tdscope
