#pragma once
#include "core/formats/format.h"
#include "core/io/file_tree.h"

namespace tdscope {

// The components of a torchrl.checkpoint.Checkpoint other than its buffers.

/// True if the folder holds a state dict: state.json, which has the names, beside the tensors.
[[nodiscard]] bool holdsStateDict(const FileTree& tree, const std::string& folder);

/// A state dict under its own names, or else whatever files the component wrote. It will be the entry at `key` of
/// `dataset`, which is read from `checkpoint`. Throws Error.
[[nodiscard]] Node readComponent(const FileTree& tree, const std::string& folder, const Candidate& checkpoint,
                                 const Key& key, Dataset& dataset, const Job& job);

}  // namespace tdscope
