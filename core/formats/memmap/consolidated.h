#pragma once
#include "core/dict/dataset.h"

namespace tdscope {

/// The dict that consolidated metadata describes, over `data`. It will be the entry at `key`, and a bad leaf of it is a
/// damaged node that names `label`. Throws Error.
[[nodiscard]] Node readConsolidatedLevel(SourcePtr data, const Json& level, const std::string& label, const Key& key,
                                         std::vector<Unshown>& unshown);

}  // namespace tdscope
