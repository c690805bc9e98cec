#pragma once
#include "core/base/job.h"
#include "core/dict/dataset.h"
#include "core/dict/tensor_dict.h"
#include "core/io/file_tree.h"

namespace tdscope {

[[nodiscard]] bool isAtariDataset(const FileTree& tree);
/// An entry for each numbered run. A run stores N + 1 observations, which become `observation` and `next/observation`.
[[nodiscard]] TensorDict readAtariDataset(const FileTree& tree, Dataset& dataset, const Job& job);

}  // namespace tdscope
