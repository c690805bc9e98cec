#include "core/analysis/summary.h"

#include "core/tensor/reading/storage_order.h"

namespace tdscope {

namespace {

void addSideOfRing(PartialExtremes& band, const Block& block, Range side, std::int64_t shift) {
  const Range own = block.positions.clippedTo(side);
  if (own.empty()) return;
  if (block.isHole()) return band.add({own.shifted(shift), {}});
  const std::byte* first = block.data[0] + (own.begin - block.positions.begin) * itemBytes(band.dtype);
  band.add({own.shifted(shift), {&first, 1}});
}

}  // namespace

void PartialSummary::add(const Block& block) {
  distribution.add(block);
  addSideOfRing(newer, block, {0, wrapPoint}, count - wrapPoint);
  addSideOfRing(older, block, {wrapPoint, count}, -wrapPoint);
}

void PartialSummary::merge(const PartialSummary& later) {
  distribution.merge(later.distribution);
  newer.merge(later.newer);
  older.merge(later.older);
}

MatrixSummary PartialSummary::finish() && {
  older.merge(newer);
  return {distribution.finish(), std::move(older).finish()};
}

bool SummaryOf::takes(const Tensor& matrix) {
  return matrix.isContiguous() && inAnyOrder(matrix).source() == matrix.source();
}

ScanPlan<PartialSummary> SummaryOf::plan(const Tensor& matrix) const {
  const auto [rowStep, columnStep] = cells;
  const ExtremesGrid grid{rowStep, columnStep, ceilDiv(matrix.size(0), rowStep), ceilDiv(matrix.size(1), columnStep)};
  const PartialExtremes band{matrix.dtype(), matrix.size(1), false, grid};
  return planFold<PartialSummary>(
      BlockReader(inAnyOrder(matrix)),
      {PartialDistribution::empty(matrix.dtype()), band, band, oldestRow * matrix.size(1), matrix.elementCount()});
}

}  // namespace tdscope
