#pragma once
#include "core/dict/dataset.h"

namespace tdscope {

/// A live scratch folder records no length. If `dict` looks like one (steps with `next`, in files that end in holes or
/// zeros), this estimates the filled rows as those up to the last non-zero byte. It reads only a few rows.
/// Anything else gets the plain row model.
[[nodiscard]] RowModel estimateScratchRows(const TensorDict& dict);

}  // namespace tdscope
