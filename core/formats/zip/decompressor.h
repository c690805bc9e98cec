#pragma once
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace tdscope {

/// One pass through a zip member's compressed stream. Boost.Iostreams' filters are not used, because they can neither
/// be copied mid-stream, which seeking needs, nor read zip's form of LZMA.
class Decompressor {
 public:
  virtual ~Decompressor() = default;

  /// Throws Error for a method other than deflate, bzip2 and LZMA.
  static void checkMethod(std::uint16_t method);
  [[nodiscard]] static std::unique_ptr<Decompressor> start(std::uint16_t method);

  /// Takes from the front of `in` and fills the front of `out`, shrinking both. Throws Error if the stream is corrupt.
  virtual void advance(std::span<const std::byte>& in, std::span<std::byte>& out) = 0;
  /// A decompressor at the same point; null where the library cannot make one.
  [[nodiscard]] virtual std::unique_ptr<Decompressor> copy() { return nullptr; }
};

}  // namespace tdscope
