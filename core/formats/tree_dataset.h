#pragma once
#include "core/base/job.h"
#include "core/dict/dataset.h"
#include "core/formats/format.h"
#include "core/io/file_tree.h"

namespace tdscope {

// The layouts that are a tree of files, whether that is a folder or a zip of one.

[[nodiscard]] bool isTreeDataset(const FileTree& tree);
/// Fills in the dataset, and its format's name. `tree` is what `candidate` holds. Throws Error.
void readTreeDataset(const std::shared_ptr<const FileTree>& tree, const Candidate& candidate, Dataset& dataset,
                     const Job& job);

}  // namespace tdscope
