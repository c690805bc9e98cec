#pragma once
#include "core/dict/dataset.h"
#include "core/vocabulary/subject.h"

namespace tdscope {

/// For a leaf of token ids, a dict that holds one, or a leaf beside one that may have a value for each token. It goes
/// by names and dtypes, and reads no value.
[[nodiscard]] std::optional<TokenKeys> tokenKeysFor(const Dataset& dataset, const Key& key);

}  // namespace tdscope
