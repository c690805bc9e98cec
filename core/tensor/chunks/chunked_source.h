#pragma once
#include <functional>
#include <mutex>

#include "core/tensor/chunks/chunk_grid.h"
#include "core/tensor/chunks/chunk_store.h"

namespace tdscope {

/// What it takes to get at part of a chunk.
enum class ChunkCost : std::uint8_t {
  Plain,    ///< Nothing: it is read where it lies.
  Decoded,  ///< Decoding all of that chunk.
  InOrder,  ///< Decoding all chunks before it too, since they are pieces of one stream.
};

struct ChunkedArray {
  ChunkGrid grid;
  std::int64_t itemSize = 1;
  std::shared_ptr<const ChunkStore> store;
  std::string note;  ///< Why it is not mapped.
  ChunkCost cost = ChunkCost::Decoded;
  std::vector<std::size_t> order;  ///< A chunk's dimensions from the widest stride to the narrowest; empty for C order.
};

/// The bytes of an array in C order, however it is cut and encoded. Readers of a view fetch only that view's chunks,
/// and scans are cut between them.
class ChunkedSource final : public Source {
 public:
  /// Throws Error for a shape past the limits.
  explicit ChunkedSource(ChunkedArray array);
  ~ChunkedSource() override;

  [[nodiscard]] const ChunkedArray& array() const { return m_array; }
  /// ChunkStore::listStoredCells(), asked once.
  [[nodiscard]] const std::optional<std::vector<std::int64_t>>& storedCells() const;

  [[nodiscard]] Storage storage() const override { return {.kind = StorageKind::Streamed, .note = m_array.note}; }
  [[nodiscard]] bool prefersOrder() const override { return m_array.cost == ChunkCost::InOrder; }
  [[nodiscard]] const ChunkedSource* chunks() const override { return this; }
  [[nodiscard]] std::int64_t nextChunkBoundary(std::int64_t byteOffset) const override;
  [[nodiscard]] std::unique_ptr<Lease> lease() const override;

 private:
  ChunkedArray m_array;
  mutable std::mutex m_listing;
  mutable bool m_isListed = false;
  mutable std::optional<std::vector<std::int64_t>> m_storedCells;
};

/// The same grid, over chunks whose sources are put through `change`, which must keep their size and their zeros.
[[nodiscard]] SourcePtr withEachChunk(const ChunkedSource& source, std::function<SourcePtr(const SourcePtr&)> change);

}  // namespace tdscope
