#pragma once
#include "core/formats/zip/zip_directory.h"

namespace tdscope {

/// A compressed member, unpacked a chunk at a time as it is read. Recent chunks, and points from which to resume, are
/// kept in one cache of fixed size. Throws Error for an unknown method or an impossible size.
[[nodiscard]] SourcePtr decompressedSource(SourcePtr packed, const ZipMember& member, std::string label);

}  // namespace tdscope
