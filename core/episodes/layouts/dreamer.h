#pragma once
#include "core/episodes/layouts/kept_steps.h"
#include "core/episodes/layouts/timeline.h"
#include "core/formats/writer.h"

namespace tdscope {

/// The files of a replay folder one after another. In version 3 each is a chunk of one environment's steps, which ends
/// anywhere and has its successor's id in its name.
[[nodiscard]] Timeline joinChunks(const Node& root, const std::vector<StepGroup>& files);

/// 2 if a row's action led to its observation, and 3 if it was taken from it. Blocks. Throws Error, asking for it, if
/// the user has not said and the values do not tell.
[[nodiscard]] std::int64_t dreamerVersionOf(const KeptSteps& kept);

/// A replay folder: in version 2 a file for each episode, and in version 3 one chunk. As Owner::files.
[[nodiscard]] Content filesOfDreamer(const KeptSteps& kept, const TensorDict& stored);

}  // namespace tdscope
