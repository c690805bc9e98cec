#pragma once
#include "core/base/job.h"
#include "core/dict/dataset.h"
#include "core/inspect/find.h"

namespace tdscope {

/// The rows at the given batch indices, in that order, as a dataset of views with one batch dimension. Throws Error.
[[nodiscard]] Dataset pickRows(const Dataset& dataset, const std::vector<Shape>& indices);

/// Blocks, and throws Error and Cancelled.
[[nodiscard]] SavedRows saveFoundRows(const Dataset& dataset, const SaveFoundRequest& request, const Job& job = {});

/// A new folder that TorchRL's ReplayBuffer.loads reads into a storage of exactly that many rows. Blocks, and throws
/// Error and Cancelled; the destination is then absent.
[[nodiscard]] SavedRows saveCheckpoint(const Dataset& dataset, const std::string& destination, const Job& job = {});

}  // namespace tdscope
