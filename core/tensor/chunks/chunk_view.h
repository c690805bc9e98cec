#pragma once
#include "core/tensor/chunks/chunked_source.h"

namespace tdscope {

/// A view of a chunked source, in terms of the array's own dimensions, so that its chunks can be worked out. The bytes
/// of an element are one more dimension, which is never cut. Offsets count the view's bytes in C order.
class ChunkView {
 public:
  /// Positions along each of the view's axes.
  using Box = SmallVector<Range, 4>;

  [[nodiscard]] static ChunkView whole(const ChunkedSource& source);
  /// Empty unless the source is chunked, and the tensor takes evenly spaced positions along each of its dimensions.
  [[nodiscard]] static std::optional<ChunkView> of(const Tensor& tensor);

  [[nodiscard]] const ChunkedSource& source() const { return *m_source; }
  [[nodiscard]] const Shape& sizes() const { return m_sizes; }
  [[nodiscard]] std::int64_t byteSize() const;
  [[nodiscard]] bool repeatsElements() const;

  [[nodiscard]] ChunkView within(const Box& box) const;
  /// The same bytes, with the axes in the order in which a chunk stores them.
  [[nodiscard]] ChunkView inChunkOrder() const;

  /// The positions along an axis that lie in the same chunks as `position`.
  [[nodiscard]] Range segmentAt(std::size_t axis, std::int64_t position) const;
  /// The part of the view that lies in a cell, if any.
  [[nodiscard]] std::optional<Box> boxIn(const Shape& wanted) const;
  /// The cell of the first byte.
  [[nodiscard]] Shape cell() const;
  /// For a view within one cell: where its bytes are in that cell's chunk. Throws Error if the chunk is too small.
  [[nodiscard]] Layout layoutIn(const Tensor& chunk) const;

  /// The *slab* around a byte: the shortest run of bytes that shares no chunk with any other.
  [[nodiscard]] Range slabAt(std::int64_t byteOffset) const;
  /// As Source::nextChunkBoundary().
  [[nodiscard]] std::int64_t nextChunkBoundary(std::int64_t byteOffset) const;

  /// Whether reading so many bytes takes long enough to look for missing chunks first.
  [[nodiscard]] bool isWorthListing(std::int64_t byteCount) const;
  /// The runs that `runOf` gives for the view's part in each stored chunk, or else all bytes. Blocks, and throws Error.
  [[nodiscard]] Ranges storedBytes(FunctionRef<Range(const Box&)> runOf) const;
  /// The slabs that have a stored chunk.
  [[nodiscard]] Ranges storedBytes() const;

 private:
  /// How one of the view's axes goes through the array. One that repeats its elements has a step of 0.
  struct Walk {
    std::size_t dimension;
    std::int64_t step;
  };

  explicit ChunkView(const ChunkedSource& source) : m_source(&source) {}

  [[nodiscard]] const ChunkGrid& grid() const { return m_source->array().grid; }
  [[nodiscard]] bool isCut(std::size_t axis) const;
  [[nodiscard]] Range positionsWithin(std::size_t axis, Range span) const;
  [[nodiscard]] bool prependAxis(Axis axis, const Axes& array);

  const ChunkedSource* m_source;
  Shape m_corner;  // where the first byte is in the array
  Shape m_sizes;
  SmallVector<Walk, 4> m_walks;
};

}  // namespace tdscope
