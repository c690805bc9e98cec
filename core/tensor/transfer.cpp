#include "core/tensor/transfer.h"

#include <cstring>

#include "core/tensor/reading/blocks.h"

namespace tdscope {

void copyToMemory(const Tensor& tensor, std::span<std::byte> out, const Job& job) {
  const std::int64_t itemSize = itemBytes(tensor.dtype());
  BlockReader(tensor).forEach(job, [&](std::size_t /*part*/, const Block& block) {
    const Range bytes{block.positions.begin * itemSize, block.positions.end * itemSize};
    if (!block.isHole()) {
      std::memcpy(out.data() + bytes.begin, block.data[0], static_cast<std::size_t>(bytes.size()));
      return;
    }
    // Holes are filled too: a copy that took its memory only when first read would not be the copy that was planned.
    constexpr std::int64_t kStepBytes = 16 * kMiB;
    for (std::int64_t at = bytes.begin; at < bytes.end; at += kStepBytes) {
      job.checkpoint();
      std::memset(out.data() + at, 0, static_cast<std::size_t>(std::min(kStepBytes, bytes.end - at)));
    }
  });
}

void copyToFile(const Tensor& tensor, const File& file, std::int64_t byteOffset, const Job& job) {
  const std::int64_t itemSize = itemBytes(tensor.dtype());
  BlockReader(tensor).forEach(job, [&](std::size_t /*part*/, const Block& block) {
    if (block.isHole()) return;
    file.writeAt(byteOffset + block.positions.begin * itemSize,
                 {block.data[0], static_cast<std::size_t>(block.count() * itemSize)});
  });
}

std::optional<std::int64_t> allocatedByteSize(const Tensor& tensor) {
  const Storage storage = tensor.storage();
  if (storage.file.empty()) return std::nullopt;
  if (storage.fileAllocatedBytes >= storage.fileBytes) return tensor.byteSize();
  if (tensor.byteSize() == storage.fileBytes) return storage.fileAllocatedBytes;
  return std::min(storedByteSize(tensor), storage.fileAllocatedBytes);
}

std::int64_t storedByteSize(const Tensor& tensor) {
  return totalSize(RegionReader(tensor).storedPositions()) * itemBytes(tensor.dtype());
}

}  // namespace tdscope
