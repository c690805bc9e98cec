#pragma once
#include "core/dict/tensor_dict.h"

namespace tdscope {

// A memmap folder has no place for attributes or dimension names, so we add a member to a dict's meta.json. It is a
// list, since tensordict takes every member that is an object for an entry and skips all others:
//
//   "tdscope:annotations": [VERSION, {"names": [...], "attributes": {...}, "entries": {KEY: {...}}}]

/// Adds that member if the dict has anything for it.
void addAnnotations(Json& meta, const TensorDict& dict);
/// The dict with what `meta` says. Those of a later version are left out.
[[nodiscard]] TensorDict withAnnotations(const TensorDict& dict, const Json& meta);

}  // namespace tdscope
