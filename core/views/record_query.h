#pragma once
#include <optional>
#include <string>
#include <vector>

#include "core/dict/dataset.h"
#include "core/views/pictures/picture.h"
#include "core/vocabulary/requests/record.h"

namespace tdscope {

/// A field that cannot be read is damaged. Blocks, and throws Error and Cancelled.
[[nodiscard]] Record queryRecord(const Dataset& dataset, const RecordRequest& request, const Job& job);

}  // namespace tdscope
