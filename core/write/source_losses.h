#pragma once
#include "core/dict/dataset.h"

namespace tdscope {

/// The keys of the entries that the scope takes, from the root. The root's own is empty.
[[nodiscard]] std::vector<Key> keysIn(const Scope& scope);

/// What the source holds beside the entries at these keys, which no copy has. Blocks.
[[nodiscard]] Losses lossesBesideTree(const Dataset& source, const std::vector<Key>& keys);

/// The values under these keys that are no longer as they were stored, by their CRCs. Blocks, and throws Cancelled.
[[nodiscard]] Losses lossesToCorruption(const Dataset& source, const std::vector<Key>& keys, const Job& job);

}  // namespace tdscope
