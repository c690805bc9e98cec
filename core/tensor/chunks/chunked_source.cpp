#include "core/tensor/chunks/chunked_source.h"

#include <numeric>

#include "core/tensor/chunks/chunk_reader.h"

namespace tdscope {
namespace {

class ChunkedLease final : public Lease {
 public:
  explicit ChunkedLease(const ChunkedSource& source) : m_whole(ChunkView::whole(source)), m_reader(m_whole) {}

  void read(std::int64_t byteOffset, std::span<std::byte> out) override {
    m_reader.copy({byteOffset, byteOffset + std::ssize(out)}, out.data());
  }

  void verify() override { m_reader.verify(); }

  Ranges dataRanges(Range bytes) override {
    if (!m_whole.isWorthListing(bytes.size())) return {bytes};
    Ranges ranges;
    for (const Range& stored : m_whole.storedBytes()) appendRange(ranges, stored.clippedTo(bytes));
    return ranges;
  }

 private:
  ChunkView m_whole;
  ChunkReader m_reader;
};

class ChangedStore final : public ChunkStore {
 public:
  using Change = std::function<SourcePtr(const SourcePtr&)>;

  ChangedStore(std::shared_ptr<const ChunkStore> stored, Change change)
      : m_stored(std::move(stored)), m_change(std::move(change)) {}

  [[nodiscard]] std::unique_ptr<ChunkFetcher> fetcher() const override { return std::make_unique<Fetcher>(*this); }
  void verify() const override { m_stored->verify(); }
  [[nodiscard]] std::optional<std::vector<std::int64_t>> listStoredCells() const override {
    return m_stored->listStoredCells();
  }

 private:
  class Fetcher final : public ChunkFetcher {
   public:
    explicit Fetcher(const ChangedStore& store) : m_change(store.m_change), m_stored(store.m_stored->fetcher()) {}

    [[nodiscard]] std::optional<Tensor> fetch(const Shape& cell) override {
      const auto chunk = m_stored->fetch(cell);
      if (!chunk) return std::nullopt;
      const SourcePtr changed = m_change(chunk->source());
      if (chunk->source()->memory() == nullptr) return Tensor(changed, DType::UInt8, chunk->layout());
      // What was in memory stays so, since readers count that against their budget.
      const auto buffer = std::make_shared<ChunkBuffer>(changed->byteSize());
      changed->lease()->read(0, buffer->bytes());
      return Tensor(buffer, DType::UInt8, chunk->layout());
    }

   private:
    const Change& m_change;
    std::unique_ptr<ChunkFetcher> m_stored;
  };

  std::shared_ptr<const ChunkStore> m_stored;
  Change m_change;
};

}  // namespace

ChunkedSource::ChunkedSource(ChunkedArray array)
    : Source(checkedByteSize(array.grid.shape(), array.itemSize)), m_array(std::move(array)) {
  if (!m_array.order.empty()) return;
  m_array.order.resize(m_array.grid.rank());
  std::iota(m_array.order.begin(), m_array.order.end(), 0);
}

ChunkedSource::~ChunkedSource() { ChunkReader::forgetChunksOf(*this); }

const std::optional<std::vector<std::int64_t>>& ChunkedSource::storedCells() const {
  const std::lock_guard lock(m_listing);
  if (m_isListed) return m_storedCells;
  m_storedCells = m_array.store->listStoredCells();
  if (m_storedCells && std::ssize(*m_storedCells) == elementCount(m_array.grid.counts())) m_storedCells.reset();
  m_isListed = true;
  return m_storedCells;
}

std::int64_t ChunkedSource::nextChunkBoundary(std::int64_t byteOffset) const {
  return ChunkView::whole(*this).nextChunkBoundary(byteOffset);
}

std::unique_ptr<Lease> ChunkedSource::lease() const { return std::make_unique<ChunkedLease>(*this); }

SourcePtr withEachChunk(const ChunkedSource& source, std::function<SourcePtr(const SourcePtr&)> change) {
  ChunkedArray array = source.array();
  array.store = std::make_shared<ChangedStore>(array.store, std::move(change));
  return std::make_shared<ChunkedSource>(std::move(array));
}

}  // namespace tdscope
