#pragma once
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "core/tensor/tensor.h"

namespace tdscope {

// What a chunked format provides. A *chunk* is a uint8 tensor of a cell's elements, with their bytes as one more, last
// dimension. It may overhang the cell and have any strides, and its source is decoded memory or the file itself.

/// The chunk of the elements that `layout` places in `source`. Throws Error if they reach outside it.
[[nodiscard]] Tensor chunkOf(SourcePtr source, Layout layout, std::int64_t itemSize);
[[nodiscard]] Tensor chunkOf(const Tensor& elements);
/// What a chunk that was never written reads as. Empty if the item is all zeros.
[[nodiscard]] std::optional<Tensor> filledChunk(std::string_view item, const Shape& shape);

/// Memory to decode a chunk into. Unlike a MemorySource it is not cleared, and so can be reused with no page faults.
class ChunkBuffer final : public Source {
 public:
  explicit ChunkBuffer(std::int64_t byteSize);

  [[nodiscard]] std::span<std::byte> bytes() { return {m_bytes.get(), static_cast<std::size_t>(byteSize())}; }
  [[nodiscard]] Storage storage() const override { return {.kind = StorageKind::Private}; }
  [[nodiscard]] std::unique_ptr<Lease> lease() const override { return std::make_unique<AddressLease>(memory()); }

 private:
  std::unique_ptr<std::byte[]> m_bytes;  // NOLINT(*-avoid-c-arrays): a vector would clear them
};

/// Keeps open whatever fetching needs. Making one touches no disk.
class ChunkFetcher {
 public:
  virtual ~ChunkFetcher() = default;

  /// Empty for a hole, which reads as zeros. Safe on several threads at once. Blocks, and throws Error.
  [[nodiscard]] virtual std::optional<Tensor> fetch(const Shape& cell) = 0;
};

class ChunkStore {
 public:
  virtual ~ChunkStore() = default;

  /// The store must outlive it.
  [[nodiscard]] virtual std::unique_ptr<ChunkFetcher> fetcher() const = 0;
  /// Throws Error if its file is no longer the one that was opened, which chunks that are cached would not show.
  virtual void verify() const {}
  /// The numbers of the cells that may hold anything but zeros; empty if any may. Blocks, and throws Error.
  [[nodiscard]] virtual std::optional<std::vector<std::int64_t>> listStoredCells() const { return std::nullopt; }
};

/// A fetcher for a store that needs nothing kept open, and has a fetch() of its own.
template <typename Store>
[[nodiscard]] std::unique_ptr<ChunkFetcher> directFetcher(const Store& store) {
  struct Direct final : ChunkFetcher {
    explicit Direct(const Store& own) : store(&own) {}
    [[nodiscard]] std::optional<Tensor> fetch(const Shape& cell) override { return store->fetch(cell); }

    const Store* store;
  };
  return std::make_unique<Direct>(store);
}

}  // namespace tdscope
