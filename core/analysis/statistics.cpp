#include "core/analysis/statistics.h"

#include "core/analysis/kernels/moments_kernel.h"
#include "core/tensor/convert.h"
#include "core/tensor/reading/storage_order.h"

namespace tdscope {
namespace {

Scalar exactScalar(DoubleDouble value, DType dtype) {
  if (dtype == DType::UInt64) return value.toInteger<std::uint64_t>();
  if (isIntegral(dtype)) return value.toInteger<std::int64_t>();
  if (isComplex(dtype) || dtype == DType::Float64) return value.rounded;
  return static_cast<float>(value.rounded);
}

}  // namespace

Moments momentsOfBlock(DType dtype, const Block& block) {
  return block.isHole() ? Moments::ofConstant(holeValue(dtype), block.count())
                        : momentsOf(dtype, block.data[0], block.count());
}

Statistics statisticsOf(const Moments& moments, DType dtype) {
  Statistics result{moments.finite + moments.nan + moments.inf, moments.nan, moments.inf, moments.zeros};
  if (moments.finite > 0) {
    result.finite = {exactScalar(moments.min, dtype), exactScalar(moments.max, dtype), moments.mean(),
                     moments.standardDeviation()};
  }
  return result;
}

Fold<PartialStatistics> foldOfStatistics(const Tensor& tensor) {
  return {BlockReader(inAnyOrder(tensor)), {.dtype = tensor.dtype()}};
}

ScanPlan<PartialStatistics> planStatistics(const Tensor& tensor) { return foldOfStatistics(tensor).plan(); }

Statistics computeStatistics(const Tensor& tensor, const Job& job) { return planStatistics(tensor).run(job); }

}  // namespace tdscope
