#pragma once
#include "core/episodes/layouts/kept_steps.h"

namespace tdscope {

/// The episodes as transitions under TorchRL's keys, by the conventions of their layout. No next observation is made up
/// for a step that did not terminate: one that lacks it is left out. `all` stands in for the root of `kept.all`, and
/// has its keys. Blocks, and throws Error.
[[nodiscard]] TensorDict underTorchRlKeys(KeptSteps& kept, const TensorDict& all, Losses& losses);

}  // namespace tdscope
