#pragma once
#include "core/dict/dataset.h"

namespace tdscope {

/// A new file as NumPy's savez would write it, with nested keys joined by slashes. Call it inside writeStaged().
/// Returns what the format could not hold. Blocks, and throws Error and Cancelled.
[[nodiscard]] std::vector<Unshown> writeNpz(const TensorDict& dict, const std::string& path, const Job& job);

}  // namespace tdscope
