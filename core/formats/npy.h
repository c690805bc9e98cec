#pragma once
#include <string>

#include "core/formats/element_type.h"

namespace tdscope {

/// All that precedes the C-order values in a .npy file. `dtype` is one that NumPy has.
[[nodiscard]] std::string npyHeader(DType dtype, const Shape& shape);

}  // namespace tdscope
