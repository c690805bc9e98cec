#pragma once
#include <string>

#include "core/formats/arrays/element_type.h"

namespace tdscope {

/// All that precedes the C-order values in a .npy file. `code` is NumPy's for their type.
[[nodiscard]] std::string npyHeader(std::string_view code, const Shape& shape);

}  // namespace tdscope
