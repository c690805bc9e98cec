#pragma once
#include <optional>

#include "core/base/job.h"
#include "core/io/codecs/decompressor.h"
#include "core/tensor/sources/source.h"

namespace tdscope {

struct PackedStream {
  SourcePtr packed;
  Compression compression = Compression::Deflate;
  std::string label;                 ///< Names it in errors.
  std::string note;                  ///< Why it is not mapped.
  std::optional<std::uint32_t> crc;  ///< A zip member's. Any other stream checks itself.
};

/// The stream, unpacked a piece at a time as it is read. Recent pieces, and points from which to resume, are kept in
/// one cache of fixed size. Throws Error for an impossible size.
[[nodiscard]] SourcePtr decompressedSource(PackedStream stream, std::int64_t byteSize);

/// The same for one that does not state its size, and so is first read to its end. Blocks. Throws Cancelled, and Error
/// past `mostBytes`. If the stream breaks off, `damage` says how and what came before is kept; without it, that throws.
[[nodiscard]] SourcePtr measuredSource(PackedStream stream, std::int64_t mostBytes, const Job& job = {},
                                       std::string* damage = nullptr);

}  // namespace tdscope
