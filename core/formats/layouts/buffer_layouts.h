#pragma once
#include "core/formats/layouts/timeline.h"

namespace tdscope {

// Replay buffers that were saved whole, with their unfilled rows and their counters. They are as KnownLayout::find.

/// TorchRL's `torch.save(buffer.state_dict())`.
[[nodiscard]] std::optional<Timeline> findStateDict(const Dataset& stored);
[[nodiscard]] std::optional<Timeline> findTianshou(const Dataset& stored);
[[nodiscard]] std::optional<Timeline> findStableBaselines(const Dataset& stored);

}  // namespace tdscope
