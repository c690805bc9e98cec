#pragma once
#include "core/dict/tensor_dict.h"
#include "core/vocabulary/requests/entries.h"

namespace tdscope {

/// Throws no Error. It blocks only to learn allocated bytes.
[[nodiscard]] Catalog catalogOf(const Node& top, CatalogOptions options);

}  // namespace tdscope
