#pragma once
#include <string>

#include "core/tensor/dtype.h"
#include "core/tensor/shape.h"

namespace tdscope {

/// The dtype itself if NumPy has it, else the narrowest that NumPy has and that holds all its values.
[[nodiscard]] DType nearestNumpyType(DType dtype);

/// All that precedes the C-order values in a .npy file. `dtype` is one that NumPy has.
[[nodiscard]] std::string npyHeader(DType dtype, const Shape& shape);

}  // namespace tdscope
