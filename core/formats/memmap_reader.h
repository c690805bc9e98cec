#pragma once
#include <string>
#include <vector>

#include "core/base/job.h"
#include "core/dict/tensor_dict.h"
#include "core/formats/file_tree.h"

namespace tdscope {

/// Reads the metadata of the memmap folder at `folder`. A bad entry becomes a damaged node; Error is thrown only if the
/// folder's own meta.json is unusable. Remarks for the user are added to `notes`.
[[nodiscard]] TensorDict readMemmapFolder(const FileTree& tree, const std::string& folder,
                                          std::vector<std::string>& notes, const Job& job);

}  // namespace tdscope
