#pragma once
#include "core/base/job.h"
#include "core/dict/tensor_dict.h"
#include "core/io/file_tree.h"

namespace tdscope {

/// Reads a folder of tensordict 0.1 or 0.2, whose metadata is in torch.save files. A bad entry becomes a damaged node;
/// Error is thrown only if the folder's own meta.pt is unusable.
[[nodiscard]] TensorDict readLegacyFolder(const FileTree& tree, const std::string& folder, const Job& job);

}  // namespace tdscope
