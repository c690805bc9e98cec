#include "core/formats/zip/decompressed_source.h"

#include <fmt/format.h>
#include <zlib.h>

#include <cstring>
#include <mutex>
#include <utility>

#include "core/base/budget_cache.h"
#include "core/base/error.h"
#include "core/formats/zip/decompressor.h"
#include "core/vocabulary/shape.h"

namespace tdscope {
namespace {

constexpr std::int64_t kChunkBytes = kMiB;
using Chunk = std::vector<std::byte>;

// Never destroyed, since a job may outlive main.
BudgetCache& chunkCache() {
  static auto* cache = new BudgetCache(64 * kMiB);
  return *cache;
}
BudgetCache& bookmarkCache() {
  static auto* cache = new BudgetCache(32 * kMiB);
  return *cache;
}

/// A decompressor that stands at the start of a chunk.
struct Bookmark {
  std::unique_ptr<Decompressor> decompressor;
  std::int64_t chunk = 0;
  std::int64_t packedOffset = 0;
  uLong crc = 0;

  [[nodiscard]] std::shared_ptr<Bookmark> copy() const {
    return std::make_shared<Bookmark>(Bookmark{decompressor->copy(), chunk, packedOffset, crc});
  }
};

class DecompressedSource final : public Source {
 public:
  DecompressedSource(SourcePtr packed, const ZipMember& member, std::string label)
      : Source(member.byteSize),
        m_packed(std::move(packed)),
        m_method(member.method),
        m_crc(member.crc),
        m_label(std::move(label)) {}

  [[nodiscard]] Storage storage() const override {
    return {.kind = StorageKind::Streamed, .note = "compressed in the archive"};
  }
  [[nodiscard]] bool prefersOrder() const override { return true; }
  [[nodiscard]] std::unique_ptr<Lease> lease() const override { return std::make_unique<ChunkLease>(*this); }

 private:
  class ChunkLease final : public Lease {
   public:
    explicit ChunkLease(const DecompressedSource& source) : m_source(source) {}

    void read(std::int64_t byteOffset, std::span<std::byte> out) override {
      while (!out.empty()) {
        const auto chunk = m_source.chunkAt(byteOffset / kChunkBytes);
        const auto part = std::span(*chunk).subspan(static_cast<std::size_t>(byteOffset % kChunkBytes));
        const std::size_t length = std::min(part.size(), out.size());
        std::memcpy(out.data(), part.data(), length);
        out = out.subspan(length);
        byteOffset += static_cast<std::int64_t>(length);
      }
    }

   private:
    const DecompressedSource& m_source;
  };

  [[nodiscard]] std::string keyOf(std::int64_t chunk) const { return fmt::format("{} {}", id(), chunk); }
  [[nodiscard]] std::int64_t chunksPerBookmark() const {
    return std::max<std::int64_t>(8, byteSize() / kChunkBytes / 256);
  }

  [[nodiscard]] std::shared_ptr<const Chunk> chunkAt(std::int64_t wanted) const {
    const std::lock_guard lock(m_mutex);
    auto chunk = chunkCache().find(CacheKey<Chunk>(keyOf(wanted)));
    if (chunk) return chunk;
    // Taken out while in use, so that one that has failed is never resumed.
    std::shared_ptr<Bookmark> reading = resumeBefore(wanted);
    try {
      while (reading->chunk <= wanted) chunk = unpackNext(*reading);
    } catch (const Error& error) {
      throw error.inFile(m_label);
    }
    if (reading->chunk * kChunkBytes < byteSize()) m_paused = std::move(reading);
    return chunk;
  }

  [[nodiscard]] std::shared_ptr<Bookmark> resumeBefore(std::int64_t wanted) const {
    std::shared_ptr<Bookmark> paused = std::exchange(m_paused, nullptr);
    const std::int64_t reached = paused && paused->chunk <= wanted ? paused->chunk : 0;
    for (std::int64_t chunk = wanted - wanted % chunksPerBookmark(); chunk > reached; chunk -= chunksPerBookmark()) {
      if (const auto bookmark = bookmarkCache().find(CacheKey<Bookmark>(keyOf(chunk)))) return bookmark->copy();
    }
    return reached > 0 ? paused : std::make_shared<Bookmark>(Bookmark{Decompressor::start(m_method)});
  }

  std::shared_ptr<const Chunk> unpackNext(Bookmark& reading) const {
    constexpr std::int64_t kInputBytes = 64 * kKiB;
    constexpr std::int64_t kBookmarkBytes = 48 * kKiB;
    auto chunk = std::make_shared<Chunk>(
        static_cast<std::size_t>(std::min(kChunkBytes, byteSize() - reading.chunk * kChunkBytes)));
    const auto lease = m_packed->lease();
    const std::int64_t firstOffset = reading.packedOffset;
    Chunk input;
    for (std::span<std::byte> out(*chunk); !out.empty();) {
      input.resize(static_cast<std::size_t>(std::min(kInputBytes, m_packed->byteSize() - reading.packedOffset)));
      if (!input.empty()) lease->read(reading.packedOffset, input);
      lease->verify();
      std::span<const std::byte> in(input);
      const std::size_t roomBefore = out.size();
      reading.decompressor->advance(in, out);
      if (in.size() == input.size() && out.size() == roomBefore)
        throw Error(ErrorKind::Format, "its compressed data ends early");
      reading.packedOffset += std::ssize(input) - std::ssize(in);
    }
    lease->doneWith({firstOffset, reading.packedOffset});
    reading.crc = crc32_z(reading.crc, reinterpret_cast<const Bytef*>(chunk->data()), chunk->size());
    if ((reading.chunk + 1) * kChunkBytes >= byteSize() && reading.crc != m_crc)
      throw Error(ErrorKind::Format, "is corrupt: its CRC does not match");
    chunkCache().store(CacheKey<Chunk>(keyOf(reading.chunk++)), chunk, std::ssize(*chunk));
    if (reading.chunk % chunksPerBookmark() == 0) {
      if (auto bookmark = reading.copy(); bookmark->decompressor)
        bookmarkCache().store(CacheKey<Bookmark>(keyOf(reading.chunk)), std::move(bookmark), kBookmarkBytes);
    }
    return chunk;
  }

  SourcePtr m_packed;
  std::uint16_t m_method;
  std::uint32_t m_crc;
  std::string m_label;
  mutable std::mutex m_mutex;
  mutable std::shared_ptr<Bookmark> m_paused;
};

}  // namespace

SourcePtr decompressedSource(SourcePtr packed, const ZipMember& member, std::string label) {
  Decompressor::checkMethod(member.method);
  // Above what bzip2, the strongest of the three, reaches on zeros.
  constexpr std::int64_t kLargestRatio = 2'000'000;
  if (member.byteSize < 0 || member.byteSize > kMaxTensorBytes ||
      member.byteSize / kLargestRatio > packed->byteSize()) {
    throw Error(ErrorKind::Refused,
                fmt::format("claims to unpack to more than the limit of {} times its size", kLargestRatio));
  }
  return std::make_shared<DecompressedSource>(std::move(packed), member, std::move(label));
}

}  // namespace tdscope
