#pragma once
#include <optional>

#include "core/base/job.h"
#include "core/dict/dataset.h"
#include "core/vocabulary/requests/opening.h"

namespace tdscope {

struct LivePoll {
  DatasetPtr changed;  ///< A new snapshot; null if nothing seems to have changed.
  LiveState state;
  Growth growth;
};

/// Opens the dataset again, and compares its keys, rows and files, and a sample of the values at `watched`, with the
/// last poll. If rows are written beyond the length that the checkpoint records, they count too. Blocks, and throws
/// Error and Cancelled.
[[nodiscard]] LivePoll pollLive(const Dataset& shown, const Key& watched, LiveState state, const Job& job = {});

}  // namespace tdscope
