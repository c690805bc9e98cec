#pragma once
#include <optional>

#include "core/base/job.h"
#include "core/dict/dataset.h"

namespace tdscope {

/// What one look at a dataset that is being written leaves for the next.
struct LiveState {
  std::optional<std::size_t> fingerprint;
  std::optional<std::int64_t> recordedRows;  ///< The length that its metadata gave.
  std::int64_t writtenRows = 0;              ///< How far the data reached when that length was first seen.
};

struct LivePoll {
  DatasetPtr changed;  ///< A new snapshot; null if nothing seems to have changed.
  LiveState state;
};

/// Opens the dataset again, and compares its keys, rows and files, and a sample of the values at `watched`, with the
/// last look. A recorded length gives way once the data grows past it. Blocks, and throws Error and Cancelled.
[[nodiscard]] LivePoll pollLive(const Dataset& shown, const Key& watched, LiveState state, const Job& job = {});

}  // namespace tdscope
