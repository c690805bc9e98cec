#pragma once
#include <cstdint>
#include <optional>

#include "core/analysis/moments.h"
#include "core/base/job.h"
#include "core/tensor/scalar.h"
#include "core/tensor/tensor.h"

namespace tdscope {

/// A bool counts as 0 or 1, and a complex value by its magnitude.
struct Statistics {
  struct Finite {
    Scalar min;  ///< Exact, in integer types too.
    Scalar max;
    double mean = 0;
    double std = 0;  ///< Of the population.
  };

  std::int64_t count = 0;
  std::int64_t nan = 0;
  std::int64_t inf = 0;
  std::int64_t zeros = 0;
  std::optional<Finite> finite;  ///< Over the finite values, if there are any.

  [[nodiscard]] static Statistics from(const Moments& moments, DType dtype);
};

/// One pass over the values, on all cores. Blocks. Throws Error if the file shrinks, and Cancelled.
[[nodiscard]] Statistics computeStatistics(const Tensor& tensor, const Job& job = {});

}  // namespace tdscope
