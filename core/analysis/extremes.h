#pragma once
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "core/base/job.h"
#include "core/tensor/reading/scan_plan.h"
#include "core/tensor/tensor.h"
#include "core/vocabulary/results/extremes.h"

namespace tdscope {

/// The band of a grid's rows that some consecutive blocks touch. The matrix is read in the order it is stored in, so
/// all of this describes its transpose if `isTransposed`.
struct PartialExtremes {
  DType dtype = DType::Float32;
  std::int64_t columns = 0;  ///< Of the matrix.
  bool isTransposed = false;
  ExtremesGrid grid;          ///< With the steps and size of the whole grid, but only the band's cells.
  std::int64_t firstRow = 0;  ///< The row of the grid where the band starts.

  void add(const Block& block);
  void merge(const PartialExtremes& later);
  /// Once every part has been merged in.
  [[nodiscard]] ExtremesGrid finish() &&;
};

[[nodiscard]] ScanPlan<PartialExtremes> planExtremes(const Tensor& matrix, std::int64_t rowStep,
                                                     std::int64_t columnStep);

/// One pass over a tensor of two dimensions, on all cores. Blocks, and throws Error and Cancelled.
[[nodiscard]] ExtremesGrid computeExtremes(const Tensor& matrix, std::int64_t rowStep, std::int64_t columnStep,
                                           const Job& job = {});

/// As the aggregate of a Scan.
struct ExtremesOf {
  using Result = ExtremesGrid;

  std::int64_t rowStep = 1;
  std::int64_t columnStep = 1;

  [[nodiscard]] ScanPlan<PartialExtremes> plan(const Tensor& matrix) const {
    return planExtremes(matrix, rowStep, columnStep);
  }
};

}  // namespace tdscope
