#pragma once
#include "core/base/job.h"
#include "core/formats/memmap/memmap_layout.h"

namespace tdscope {

/// Makes a zip of the layout whose members are stored and aligned, so that they map in place. Holes stay holes.
/// Nothing is flushed: call it inside writeStaged().
void writeTdz(const MemmapLayout& layout, const std::string& path, const Job& job);

}  // namespace tdscope
