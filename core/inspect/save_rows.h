#pragma once
#include "core/base/job.h"
#include "core/dict/dataset.h"
#include "core/inspect/find.h"

namespace tdscope {

/// The rows at the given batch indices, in that order, as a dataset of views with one batch dimension. Throws Error.
[[nodiscard]] Dataset pickRows(const Dataset& dataset, const std::vector<Shape>& indices);

/// Saves the found rows as a memmap folder, .tdz or .safetensors, and returns the copy's warnings. Unless `someWillDo`,
/// it refuses if more rows were found than listed. Blocks, and throws Error and Cancelled.
[[nodiscard]] std::vector<std::string> saveFoundRows(const Dataset& dataset, const FoundRows& found, bool someWillDo,
                                                     const std::string& destination, const Job& job = {});

/// A new folder that TorchRL's ReplayBuffer.loads reads into a storage of exactly that many rows. Blocks, and throws
/// Error and Cancelled; the destination is then absent.
void saveCheckpoint(const Dataset& dataset, const std::string& destination, const Job& job = {});

}  // namespace tdscope
