#pragma once
#include <memory>

#include "core/base/file.h"
#include "core/dict/dataset.h"
#include "core/process/gpu_sharing.h"
#include "core/process/storage_location.h"

namespace tdscope {

/// All that a shared snapshot says of itself.
struct SnapshotManifest {
  ShareRequest tree;
  RowModel rows;
  std::vector<Traced> traced;  ///< One for each entry. Only that of a leaf with no slot has a readable path.
  std::vector<std::optional<GpuShare>> onGpu;  ///< The same. Set for a leaf that is read in a GPU's memory.
  std::vector<SnapshotSlot> toFill;
  std::int64_t endOfSlots = 0;
};

/// Slots start after the first page. Throws Error if they would not fit in memory.
[[nodiscard]] SnapshotManifest planSharedSnapshot(const ShareRequest& request);

/// A leaf whose file cannot be opened is damaged. Throws Error if the manifest makes no tree. `owner` is as in
/// OpenSharedRequest.
[[nodiscard]] Dataset sharedDataset(const SnapshotManifest& manifest, File snapshot, const Handle& owner);

}  // namespace tdscope
