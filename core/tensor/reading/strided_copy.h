#pragma once
#include <cstddef>

#include "core/vocabulary/tensors/layout.h"

namespace tdscope {

/// Copies between two views of one shape that both lie in memory and do not overlap. Large copies use every core.
void copyStrided(std::byte* to, const Axes& toAxes, const std::byte* from, const Axes& fromAxes, std::int64_t itemSize);

}  // namespace tdscope
