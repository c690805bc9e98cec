#pragma once
#include "core/episodes/layouts/kept_steps.h"

namespace tdscope {

/// Sees to it that `kept.steps` tell each episode from the next in their own layout, whatever their order: one that no
/// flag ends is marked as truncated, and ids that recur are numbered afresh. Blocks, and throws Error.
void markBoundaries(KeptSteps& kept, Losses& losses);

}  // namespace tdscope
