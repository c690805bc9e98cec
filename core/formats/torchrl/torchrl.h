#pragma once
#include "core/base/job.h"
#include "core/dict/dataset.h"
#include "core/formats/format.h"
#include "core/io/file_tree.h"

namespace tdscope {

/// True for a replay buffer's or storage's dump, a checkpoint that holds one, or a downloaded Atari dataset.
[[nodiscard]] bool isTorchRlTree(const FileTree& tree);
/// The root is the buffer's storage. A broken part other than that gives a note. Throws Error.
void readTorchRlTree(const FileTree& tree, const Candidate& candidate, Dataset& dataset, const Job& job);

}  // namespace tdscope
