#pragma once
#include <cmath>
#include <cstdint>
#include <optional>

#include "core/vocabulary/scalar.h"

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

  /// The Euclidean norm of the finite values.
  [[nodiscard]] double norm() const {
    return finite ? std::hypot(finite->mean, finite->std) * std::sqrt(static_cast<double>(count - nan - inf)) : 0;
  }
};

}  // namespace tdscope
