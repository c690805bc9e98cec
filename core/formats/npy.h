#pragma once
#include <string>

#include "core/dict/tensor_dict.h"

namespace tdscope {

/// The dtype itself if NumPy has it, else the narrowest that NumPy has and that holds all its values.
[[nodiscard]] DType nearestNumpyType(DType dtype);

/// The dtype of a NumPy type code such as "<f4", whatever its byte order.
[[nodiscard]] std::optional<DType> numpyType(std::string_view code);

/// All that precedes the C-order values in a .npy file. `dtype` is one that NumPy has.
[[nodiscard]] std::string npyHeader(DType dtype, const Shape& shape);

/// The array in a .npy file. One of objects, strings or records is opaque. Throws Error.
[[nodiscard]] Node readNpy(const SourcePtr& file);

}  // namespace tdscope
