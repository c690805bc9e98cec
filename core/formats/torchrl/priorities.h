#pragma once
#include "core/dict/dataset.h"
#include "core/io/file_tree.h"

namespace tdscope {

/// If `folder` holds the state of a prioritized sampler, gives the buffer kPriorityKey: the priorities as they were
/// given, with the sampler's alpha and eps undone. A state that cannot be read leaves a note.
void addPriorities(const FileTree& tree, const std::string& folder, Dataset& buffer);

}  // namespace tdscope
