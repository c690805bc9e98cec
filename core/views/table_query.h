#pragma once
#include <string>
#include <vector>

#include "core/dict/dataset.h"
#include "core/vocabulary/requests/table.h"

namespace tdscope {

/// Blocks, and throws Error.
[[nodiscard]] Sheet querySheet(const Dataset& dataset, const SheetRequest& request, const Job& job);
[[nodiscard]] TablePage queryTable(const Dataset& dataset, const TableRequest& request);

}  // namespace tdscope
