#include "core/vocabulary/storage.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/vocabulary/tensors/shape.h"

namespace tdscope {

std::string_view storageWord(StorageKind kind) {
  switch (kind) {
    case StorageKind::Mapped: return "mapped";
    case StorageKind::Private: return "copied";
    case StorageKind::Pinned: return "pinned";
    case StorageKind::Shared: return "shared";
    case StorageKind::Device: return "uploaded";
    case StorageKind::Streamed: return "streamed";
    case StorageKind::None: break;
  }
  return "no storage";
}

Totals Totals::ofLeaf(StorageKind storage, std::int64_t byteSize) {
  Totals totals{.leaves = 1, .bytes = byteSize, .mappedBytes = storage == StorageKind::Mapped ? byteSize : 0};
  totals.byStorage[static_cast<std::size_t>(storage)] = 1;
  return totals;
}

void Totals::add(const Totals& other) {
  leaves += other.leaves;
  damaged += other.damaged;
  bytes = saturatingAdd(bytes, other.bytes);
  mappedBytes = saturatingAdd(mappedBytes, other.mappedBytes);
  for (std::size_t i = 0; i < byStorage.size(); ++i) byStorage[i] += other.byStorage[i];
}

std::optional<StorageKind> Totals::commonStorage() const {
  for (std::size_t i = 0; i < byStorage.size(); ++i) {
    if (leaves > 0 && byStorage[i] == leaves) return static_cast<StorageKind>(i);
  }
  return std::nullopt;
}

std::string Totals::badge() const {
  if (damaged > 0) return damaged == 1 && leaves == 0 ? "damaged" : formatCount(damaged) + " damaged";
  if (const auto common = commonStorage()) return std::string(storageWord(*common));
  if (leaves == 0) return {};
  return fmt::format("{} of {} mapped", formatCount(count(StorageKind::Mapped)), formatCount(leaves));
}

}  // namespace tdscope
