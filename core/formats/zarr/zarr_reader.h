#pragma once
#include "core/formats/format.h"
#include "core/io/file_tree.h"

namespace tdscope {

/// True if the top is a group or an array, of version 2 or 3.
[[nodiscard]] bool isZarrStore(const FileTree& tree);
/// Groups are dicts. Their batch size is tensordict's, or else the leading sizes that all their entries share. `tree`
/// is what `candidate` holds. Throws Error if the top's metadata is unusable.
void readZarrStore(const std::shared_ptr<const FileTree>& tree, const Candidate& candidate, Dataset& dataset,
                   const Job& job);

}  // namespace tdscope
