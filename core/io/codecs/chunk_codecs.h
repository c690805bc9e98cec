#pragma once
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "core/base/range.h"
#include "core/io/codecs/decompressor.h"
#include "core/tensor/sources/source.h"

namespace tdscope {

// The steps by which Zarr and HDF5 turn a chunk's bytes into what is stored.

struct Blosc {};
struct Lzf {};
/// The first bytes of all items, then their second bytes, and so on.
struct Shuffle {
  std::int64_t itemSize = 1;
};
/// Four bytes at the end.
enum class ChunkChecksum : std::uint8_t { Crc32c, Fletcher32 };

using ChunkCodec = std::variant<Compression, Blosc, Lzf, Shuffle, ChunkChecksum>;

/// No more is decoded into memory at once.
inline constexpr std::int64_t kMaxChunkBytes = 4 * kGiB;

/// Undoes the codecs, which are given in the order in which they were applied, to give exactly `byteSize` bytes. With
/// none, that is `stored` itself. A large chunk that went through one compressor is unpacked as it is read, and any
/// other now. Blocks, and throws Error, naming `label`.
[[nodiscard]] SourcePtr decodeChunk(const SourcePtr& stored, std::span<const ChunkCodec> codecs, std::int64_t byteSize,
                                    const std::string& label);
/// The same for bytes whose number is not known, but must not pass `mostBytes`.
[[nodiscard]] SourcePtr decodeUpTo(const SourcePtr& stored, std::span<const ChunkCodec> codecs, std::int64_t mostBytes,
                                   const std::string& label);

}  // namespace tdscope
