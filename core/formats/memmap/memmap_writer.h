#pragma once
#include <cstdint>
#include <string>

#include "core/base/job.h"
#include "core/formats/memmap/memmap_layout.h"
#include "core/formats/writer.h"

namespace tdscope {

enum class LeafContent : std::uint8_t {
  Values,    ///< Copied from the source, keeping its holes.
  Output,    ///< The same, for a folder that is about to be flushed and need not stay in the page cache.
  Reserved,  ///< Zeros whose disk space is taken now. No source value is read.
};

/// Makes the folder at `path`, which must not exist. Nothing is flushed: call it inside writeStaged().
void writeMemmapFolder(const MemmapLayout& layout, const std::string& path, LeafContent content, const Job& job);

/// What is to know of `layout`, which is that of `dict`, as tensordict will load it.
[[nodiscard]] Caveats caveatsOfMemmap(const MemmapLayout& layout, const TensorDict& dict);

}  // namespace tdscope
