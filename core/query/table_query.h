#pragma once
#include <string>
#include <vector>

#include "core/base/range.h"
#include "core/dict/dataset.h"
#include "core/vocabulary/requests/table.h"

namespace tdscope {

/// Blocks, and throws Error.
[[nodiscard]] TablePage queryTable(const Dataset& dataset, const TableRequest& request);

}  // namespace tdscope
