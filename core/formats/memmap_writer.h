#pragma once
#include <cstdint>
#include <string>

#include "core/base/job.h"
#include "core/formats/memmap_layout.h"

namespace tdscope {

enum class LeafContent : std::uint8_t {
  Values,    ///< Copied from the source, keeping its holes.
  Sparse,    ///< Zeros that take no disk. No source value is read.
  Reserved,  ///< Zeros whose disk space is taken now. No source value is read.
};

/// Makes the folder at `path`, which must not exist. Nothing is flushed: call it inside writeStaged().
void writeMemmapFolder(const MemmapLayout& layout, const std::string& path, LeafContent content, const Job& job);

}  // namespace tdscope
