#pragma once
#include <cmath>
#include <cstdint>
#include <optional>

#include "core/vocabulary/tensors/scalar.h"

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
    if (!finite) return 0;
    // The last digit of hypot() depends on the machine's C library. A long double holds the square of any double.
    const long double mean = finite->mean;
    const long double spread = finite->std;
    return static_cast<double>(
        std::sqrt((mean * mean + spread * spread) * static_cast<long double>(count - nan - inf)));
  }
};

}  // namespace tdscope
