#pragma once
#include "core/base/job.h"
#include "core/tensor/chunks/chunk_view.h"
#include "core/tensor/chunks/held_chunks.h"

namespace tdscope {

/// Reads a view of a chunked source in C order, for one thread. The chunks that one read needs are decoded on all
/// cores.
class ChunkReader {
 public:
  explicit ChunkReader(ChunkView view);

  /// Drops a source's recently decoded chunks, some of which keep its files open.
  static void forgetChunksOf(const ChunkedSource& source);

  /// Goes on to another view of the same source.
  void turnTo(ChunkView view);
  /// A hint that these bytes will be read once and in order, as a part of `job`.
  void expect(Range bytes, const Job& job);
  /// Blocks, and throws Error, and Cancelled if the expected job is.
  void copy(Range bytes, std::byte* out);
  /// As Lease::verify().
  void verify() const { m_view.source().array().store->verify(); }

 private:
  /// The part of a read that lies in one chunk.
  struct Piece {
    ChunkView view;
    Shape cell;
    std::byte* out;
    Axes outAxes;
  };

  void copyWithinSlab(Range bytes, std::byte* out);
  void copyBoxes(Range bytes, std::byte* out);
  void copyBox(const ChunkView& box, std::byte* out, bool comesBack);
  void fetchAndCopy(std::vector<Piece>& pieces, bool comesBack);
  void copyPiece(const Piece& piece, const std::optional<Tensor>& chunk);
  [[nodiscard]] std::optional<Tensor> fetch(const Shape& cell, std::int64_t number);

  ChunkView m_view;
  std::unique_ptr<ChunkFetcher> m_fetcher;
  Job m_job;
  Range m_expected;

  Range m_slab;
  HeldChunks m_held;
  std::int64_t m_readUpTo = -1;                 // within the slab
  std::atomic<std::int64_t> m_piecesOnDisk{0};  // of the last read
  Range m_bandBytes;
  std::vector<std::byte> m_band;
};

}  // namespace tdscope
