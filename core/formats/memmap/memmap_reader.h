#pragma once
#include <string>
#include <vector>

#include "core/base/job.h"
#include "core/dict/dataset.h"
#include "core/dict/tensor_dict.h"
#include "core/io/file_tree.h"

namespace tdscope {

/// Reads the metadata of the memmap folder at `folder`. A bad entry becomes a damaged node; Error is thrown only if the
/// folder's own meta.json is unusable. Remarks for the user are added to the dataset's notes and unshown things.
[[nodiscard]] TensorDict readMemmapFolder(const FileTree& tree, const std::string& folder, Dataset& dataset,
                                          const Job& job);

}  // namespace tdscope
