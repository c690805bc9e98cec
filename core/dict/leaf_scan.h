#pragma once
#include <cstddef>
#include <functional>
#include <vector>

#include "core/base/job.h"
#include "core/dict/walk.h"

namespace tdscope {

/// Calls `scan` with each leaf's place and its share of the job. Small leaves run side by side. Large ones take turns,
/// since each fills every core, and the disk, alone.
void scanLeaves(const std::vector<Leaf>& leaves, const Job& job,
                const std::function<void(std::size_t, const Job&)>& scan);

}  // namespace tdscope
