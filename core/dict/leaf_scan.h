#pragma once
#include <cstddef>
#include <functional>
#include <vector>

#include "core/base/job.h"
#include "core/dict/walk.h"

namespace tdscope {

/// Each one's fraction of the time that it takes to read them all.
[[nodiscard]] std::vector<double> sharesOfLeaves(const std::vector<Leaf>& leaves);

/// Calls `scan` with each leaf's place and its share of the job, as forEachBySize() does.
void scanLeaves(const std::vector<Leaf>& leaves, const Job& job,
                const std::function<void(std::size_t, const Job&)>& scan);

}  // namespace tdscope
