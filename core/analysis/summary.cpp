#include "core/analysis/summary.h"

#include "core/tensor/reading/storage_order.h"

namespace tdscope {
namespace {

struct PartialSummary {
  PartialDistribution distribution;
  PartialExtremes newer;  ///< Of the values stored before `wrapPoint`, which count as the last.
  PartialExtremes older;
  std::int64_t wrapPoint = 0;
  std::int64_t count = 0;

  void add(const Block& block) {
    distribution.add(block);
    addSide(newer, block, {0, wrapPoint}, count - wrapPoint);
    addSide(older, block, {wrapPoint, count}, -wrapPoint);
  }

  static void addSide(PartialExtremes& band, const Block& block, Range side, std::int64_t shift) {
    const Range own = block.positions.clippedTo(side);
    if (own.empty()) return;
    if (block.isHole()) return band.add({own.shifted(shift), {}});
    const std::byte* first = block.data[0] + (own.begin - block.positions.begin) * itemBytes(band.dtype);
    band.add({own.shifted(shift), {&first, 1}});
  }

  void merge(const PartialSummary& later) {
    distribution.merge(later.distribution);
    newer.merge(later.newer);
    older.merge(later.older);
  }

  [[nodiscard]] MatrixSummary finish() && {
    older.merge(newer);
    return {distribution.finish(), std::move(older).finish()};
  }
};

}  // namespace

bool canSummariseAtOnce(const Tensor& matrix) {
  return matrix.isContiguous() && inAnyOrder(matrix).source() == matrix.source();
}

MatrixSummary computeSummary(const Tensor& matrix, std::int64_t oldestRow, std::int64_t rowStep,
                             std::int64_t columnStep, const Job& job) {
  ScanPlan<PartialDistribution> plan = planDistribution(matrix);
  const PartialExtremes band{
      matrix.dtype(),
      matrix.size(1),
      false,
      {rowStep, columnStep, ceilDiv(matrix.size(0), rowStep), ceilDiv(matrix.size(1), columnStep)}};
  return ScanPlan<PartialSummary>{std::move(plan.reader),
                                  {plan.empty, band, band, oldestRow * matrix.size(1), matrix.elementCount()}}
      .run(job);
}

}  // namespace tdscope
