#pragma once
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace tdscope {

enum class Compression : std::uint8_t {
  Deflate,  ///< With no header, as in a zip.
  Zlib,
  Gzip,
  Bzip2,
  ZipLzma,
  Xz,
  Zstd,
  Latin1AsUtf8,  ///< How a pickle before protocol 3 holds bytes. It compresses nothing, but is read in the same way.
};

/// One pass through a compressed stream. Boost.Iostreams' filters are not used, because they can neither be copied
/// mid-stream, which seeking needs, nor read zip's form of LZMA.
class Decompressor {
 public:
  virtual ~Decompressor() = default;

  [[nodiscard]] static std::unique_ptr<Decompressor> start(Compression compression);

  /// Takes from the front of `in` and fills the front of `out`, shrinking both. Returns true if the stream may end
  /// there, with its checksum verified. Throws Error if it is corrupt.
  virtual bool advance(std::span<const std::byte>& in, std::span<std::byte>& out) = 0;
  /// A decompressor at the same point; null where the library cannot make one.
  [[nodiscard]] virtual std::unique_ptr<Decompressor> copy() { return nullptr; }
};

}  // namespace tdscope
