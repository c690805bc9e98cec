#pragma once
#include "core/formats/writer.h"

namespace tdscope {

/// The dict's first `filledRows` rows, and then blank ones up to `capacity`, which take no disk. Throws Error.
[[nodiscard]] TensorDict withBlankRows(const TensorDict& dict, std::int64_t filledRows, std::int64_t capacity);

/// Gives a buffer, whose rows are oldest first, room for this many steps. Throws Error if it has more.
void setCapacity(Content& buffer, std::int64_t steps);

}  // namespace tdscope
