#pragma once
#include "core/episodes/layouts/timeline.h"

namespace tdscope {

/// The buffer that this dict is the state of, with a key that is relative to it. Empty if it is none. It reads the
/// counters, and throws Error if they make no sense.
[[nodiscard]] std::optional<InnerBuffer> bufferIn(const Node& dict, const StepKeys& keys);
/// The same for one whose counters make no sense. Its rows are guessed from its values.
[[nodiscard]] std::optional<InnerBuffer> guessedBufferIn(const Node& dict, const StepKeys& keys);

// Replay buffers that were saved whole, with their unfilled rows and their counters. They are as KnownLayout::find.

/// TorchRL's `torch.save(buffer.state_dict())`.
[[nodiscard]] std::optional<Timeline> findStateDict(const Dataset& stored);
[[nodiscard]] std::optional<Timeline> findTianshou(const Dataset& stored);
[[nodiscard]] std::optional<Timeline> findStableBaselines(const Dataset& stored);

}  // namespace tdscope
