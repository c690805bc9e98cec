#pragma once
#include <vector>

#include "core/dict/dataset.h"

namespace tdscope {

/// The scope as a dict of views. A lone leaf gets a dict around it.
struct Extract {
  TensorDict dict;
  RowModel rows;  ///< The dataset's, unless the rows were sliced.
};

/// Touches no disk. Throws Error for a wrong key or index.
[[nodiscard]] Extract extract(const Dataset& dataset, const Scope& scope);

}  // namespace tdscope
