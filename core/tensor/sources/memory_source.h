#pragma once
#include <cstddef>
#include <span>

#include "core/tensor/sources/source.h"

namespace tdscope {

/// Zero-filled private memory. Its maker fills it through bytes() before sharing it.
class MemorySource final : public Source {
 public:
  /// `storage.kind` Pinned also locks the memory. Throws Error if it cannot be had.
  MemorySource(std::int64_t byteSize, Storage storage, Access access = Access::ReadOnly);
  ~MemorySource() override;

  /// What allocating `byteSize` takes from the system, which locks whole pages.
  [[nodiscard]] static std::int64_t footprint(std::int64_t byteSize, StorageKind kind);

  [[nodiscard]] std::span<std::byte> bytes() { return {m_address, static_cast<std::size_t>(byteSize())}; }
  [[nodiscard]] Storage storage() const override { return m_storage; }
  [[nodiscard]] std::unique_ptr<Lease> lease() const override { return std::make_unique<AddressLease>(m_address); }

 private:
  [[nodiscard]] bool hasOwnPages() const;

  Storage m_storage;
  std::byte* m_address = nullptr;
};

}  // namespace tdscope
