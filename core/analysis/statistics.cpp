#include "core/analysis/statistics.h"

#include <cmath>

#include "core/analysis/moments_kernel.h"
#include "core/tensor/blocks.h"
#include "core/tensor/convert.h"
#include "core/tensor/storage_order.h"

namespace tdscope {
namespace {

Scalar exactly(long double value, DType dtype) {
  if (dtype == DType::UInt64) return static_cast<std::uint64_t>(value);
  if (isIntegral(dtype)) return static_cast<std::int64_t>(value);
  if (isComplex(dtype) || dtype == DType::Float64) return static_cast<double>(value);
  return static_cast<float>(value);
}

}  // namespace

Statistics statisticsOf(const Moments& moments, DType dtype) {
  Statistics result{moments.finite + moments.nan + moments.inf, moments.nan, moments.inf, moments.zeros};
  if (moments.finite > 0) {
    result.finite = {
        exactly(moments.min, dtype), exactly(moments.max, dtype), static_cast<double>(moments.origin + moments.mean),
        static_cast<double>(std::sqrt(moments.squaredDeviations / static_cast<long double>(moments.finite)))};
  }
  return result;
}

Statistics computeStatistics(const Tensor& tensor, const Job& job) {
  const DType dtype = tensor.dtype();
  const Moments moments =
      foldBlocks(BlockReader(inStorageOrder(tensor)), job, Moments(), [dtype](Moments& part, const Block& block) {
        part.merge(block.isHole() ? Moments::ofConstant(holeValue(dtype), block.count())
                                  : momentsOf(dtype, block.data[0], block.count()));
      });
  return statisticsOf(moments, dtype);
}

}  // namespace tdscope
