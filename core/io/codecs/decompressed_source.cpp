#include "core/io/codecs/decompressed_source.h"

#include <fmt/format.h>
#include <isa-l/crc.h>

#include <cstring>
#include <mutex>
#include <utility>

#include "core/base/budget_cache.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/tensor/chunks/chunk_store.h"

namespace tdscope {
namespace {

constexpr std::int64_t kPieceBytes = kMiB;

// Never destroyed, since a job may outlive main.
BudgetCache& pieceCache() {
  static auto* cache = new BudgetCache(64 * kMiB);
  return *cache;
}
BudgetCache& bookmarkCache() {
  static auto* cache = new BudgetCache(32 * kMiB);
  return *cache;
}

/// A decompressor, and how far it has come.
struct Bookmark {
  std::unique_ptr<Decompressor> decompressor;
  std::int64_t piece = 0;
  std::int64_t packedOffset = 0;
  std::uint32_t crc = 0;
  bool mayEnd = false;

  [[nodiscard]] std::shared_ptr<Bookmark> copy() const {
    return std::make_shared<Bookmark>(Bookmark{decompressor->copy(), piece, packedOffset, crc, mayEnd});
  }

  /// Fills the front of `out`, shrinking it, until it is full or the stream has no more.
  void unpack(const Source& packed, std::span<std::byte>& out) {
    constexpr std::int64_t kInputBytes = 256 * kKiB;
    const auto lease = packed.lease();
    const std::int64_t firstOffset = packedOffset;
    std::vector<std::byte> input;
    try {
      for (bool advances = true; advances && !out.empty();) {
        const auto offered = static_cast<std::size_t>(std::min(kInputBytes, packed.byteSize() - packedOffset));
        if (lease->address() == nullptr) input.resize(offered);
        if (!input.empty()) lease->read(packedOffset, input);
        std::span<const std::byte> in(input);
        if (lease->address() != nullptr) in = {lease->address() + packedOffset, offered};
        const std::size_t roomBefore = out.size();
        mayEnd = decompressor->advance(in, out);
        advances = in.size() < offered || out.size() < roomBefore;
        packedOffset += static_cast<std::int64_t>(offered - in.size());
      }
    } catch (const Error&) {
      lease->verify();  // lost pages read as zeros, and are then the real cause
      throw;
    }
    lease->verify();
    lease->doneWith({firstOffset, packedOffset});
  }
};

Error endsEarly() { return {ErrorKind::Format, "its compressed data ends early"}; }

class DecompressedSource final : public Source {
 public:
  DecompressedSource(PackedStream stream, std::int64_t byteSize, bool isChecked)
      : Source(byteSize), m_stream(std::move(stream)), m_isChecked(isChecked) {}

  [[nodiscard]] Storage storage() const override { return {.kind = StorageKind::Streamed, .note = m_stream.note}; }
  [[nodiscard]] bool prefersOrder() const override { return true; }
  [[nodiscard]] std::unique_ptr<Lease> lease() const override { return std::make_unique<PieceLease>(*this); }

 private:
  class PieceLease final : public Lease {
   public:
    explicit PieceLease(const DecompressedSource& source) : m_source(source) {}

    void read(std::int64_t byteOffset, std::span<std::byte> out) override {
      while (!out.empty()) {
        const auto piece = m_source.pieceAt(byteOffset / kPieceBytes);
        const std::int64_t within = byteOffset % kPieceBytes;
        const std::size_t length = std::min(static_cast<std::size_t>(piece->byteSize() - within), out.size());
        std::memcpy(out.data(), piece->memory() + within, length);
        out = out.subspan(length);
        byteOffset += static_cast<std::int64_t>(length);
      }
    }

   private:
    const DecompressedSource& m_source;
  };

  [[nodiscard]] std::string keyOf(std::int64_t piece) const { return fmt::format("{} {}", id(), piece); }
  [[nodiscard]] std::int64_t piecesPerBookmark() const {
    return std::max<std::int64_t>(8, byteSize() / kPieceBytes / 256);
  }

  [[nodiscard]] SourcePtr pieceAt(std::int64_t wanted) const {
    const std::lock_guard lock(m_mutex);
    auto piece = pieceCache().find(CacheKey<Source>(keyOf(wanted)));
    if (piece) return piece;
    // Taken out while in use, so that one that has failed is never resumed.
    std::shared_ptr<Bookmark> reading = resumeBefore(wanted);
    try {
      while (reading->piece <= wanted) piece = unpackNext(*reading);
    } catch (const Error& error) {
      throw error.inFile(m_stream.label);
    }
    if (reading->piece * kPieceBytes < byteSize()) m_paused = std::move(reading);
    return piece;
  }

  [[nodiscard]] std::shared_ptr<Bookmark> resumeBefore(std::int64_t wanted) const {
    std::shared_ptr<Bookmark> paused = std::exchange(m_paused, nullptr);
    const std::int64_t reached = paused && paused->piece <= wanted ? paused->piece : 0;
    for (std::int64_t piece = wanted - wanted % piecesPerBookmark(); piece > reached; piece -= piecesPerBookmark()) {
      if (const auto bookmark = bookmarkCache().find(CacheKey<Bookmark>(keyOf(piece)))) return bookmark->copy();
    }
    return reached > 0 ? paused : std::make_shared<Bookmark>(Bookmark{Decompressor::start(m_stream.compression)});
  }

  SourcePtr unpackNext(Bookmark& reading) const {
    constexpr std::int64_t kBookmarkBytes = 96 * kKiB;
    const auto piece = std::make_shared<ChunkBuffer>(std::min(kPieceBytes, byteSize() - reading.piece * kPieceBytes));
    std::span<std::byte> out = piece->bytes();
    reading.unpack(*m_stream.packed, out);
    if (!out.empty()) throw endsEarly();
    if (m_stream.crc) {
      reading.crc =
          crc32_gzip_refl(reading.crc, reinterpret_cast<const unsigned char*>(piece->memory()), piece->bytes().size());
    }
    if ((reading.piece + 1) * kPieceBytes >= byteSize() && !m_isChecked) checkEnd(reading);
    pieceCache().store(CacheKey<Source>(keyOf(reading.piece++)), piece, piece->byteSize());
    if (reading.piece % piecesPerBookmark() == 0) {
      if (auto bookmark = reading.copy(); bookmark->decompressor)
        bookmarkCache().store(CacheKey<Bookmark>(keyOf(reading.piece)), std::move(bookmark), kBookmarkBytes);
    }
    return piece;
  }

  void checkEnd(Bookmark& reading) const {
    if (m_stream.crc) {
      if (reading.crc != *m_stream.crc) throw Error(ErrorKind::Format, "is corrupt: its CRC does not match");
      return;
    }
    std::byte more{};
    std::span<std::byte> out(&more, 1);
    reading.unpack(*m_stream.packed, out);
    if (out.empty()) throw Error(ErrorKind::Format, "unpacks to more than " + formatCount(byteSize(), "byte", "bytes"));
    if (!reading.mayEnd) throw endsEarly();
  }

  PackedStream m_stream;
  bool m_isChecked;
  mutable std::mutex m_mutex;
  mutable std::shared_ptr<Bookmark> m_paused;
};

}  // namespace

SourcePtr decompressedSource(PackedStream stream, std::int64_t byteSize) {
  // Above what bzip2, the strongest, reaches on zeros.
  constexpr std::int64_t kLargestRatio = 2'000'000;
  if (byteSize < 0 || byteSize > kMaxTensorBytes || byteSize / kLargestRatio > stream.packed->byteSize()) {
    throw Error(ErrorKind::Refused,
                fmt::format("claims to unpack to more than the limit of {} times its size", kLargestRatio));
  }
  return std::make_shared<DecompressedSource>(std::move(stream), byteSize, false);
}

SourcePtr measuredSource(PackedStream stream, std::int64_t mostBytes, const Job& job, std::string* damage) {
  Bookmark reading{Decompressor::start(stream.compression)};
  ChunkBuffer piece(kPieceBytes);
  std::int64_t byteSize = 0;
  for (std::span<std::byte> out; out.empty() && byteSize <= mostBytes; byteSize += kPieceBytes - std::ssize(out)) {
    job.checkpoint();
    const std::int64_t before = reading.packedOffset;
    out = piece.bytes();
    try {
      reading.unpack(*stream.packed, out);
      if (!out.empty() && !reading.mayEnd) throw endsEarly();
    } catch (const Error& error) {
      if (damage == nullptr || error.kind() != ErrorKind::Format) throw error.inFile(stream.label);
      *damage = error.cause();
      byteSize += kPieceBytes - std::ssize(out);
      break;
    }
    job.advance(reading.packedOffset - before, stream.packed->byteSize());
  }
  if (byteSize > mostBytes)
    throw Error(ErrorKind::Refused, "unpacks past the limit of " + formatBytes(mostBytes), stream.label);
  return std::make_shared<DecompressedSource>(std::move(stream), byteSize, true);
}

}  // namespace tdscope
