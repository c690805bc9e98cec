#include "core/formats/torchrl/scratch_rows.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/dict/walk.h"
#include "core/tensor/region_reader.h"

namespace tdscope {
namespace {

bool isSparse(const Leaf& leaf) {
  const auto status = leaf.values.isMapped() ? fileStatus(leaf.values.storage().file) : std::nullopt;
  return status && status->allocatedBytes < status->byteSize;
}

/// How many rows the leaf is known to fill, if that is more than `known`.
std::int64_t rowsWritten(const Tensor& leaf, std::int64_t known) {
  // A file system stores whole blocks, so the zeros after the last write can run on for a while.
  constexpr std::int64_t kSearchedBytes = 4 * kMiB;
  RegionReader reader(leaf);
  const Ranges stored = reader.storedPositions();
  const std::int64_t perRow = leaf.elementCount() / leaf.size(0);
  const std::int64_t itemSize = itemBytes(leaf.dtype());
  if (stored.empty() || stored.back().end <= known * perRow) return known;
  const Range tail{std::max(known * perRow, stored.back().end - kSearchedBytes / itemSize), stored.back().end};
  const std::span bytes(reader.view(tail), static_cast<std::size_t>(tail.size() * itemSize));
  const auto last = std::find_if(bytes.rbegin(), bytes.rend(), [](std::byte byte) { return byte != std::byte{0}; });
  reader.verify();
  // With nothing found short of what is known, data may lie just before the search; hiding rows is the worse mistake.
  return ceilDiv(tail.begin + ceilDiv(bytes.rend() - last, itemSize), perRow);
}

/// For files with no holes, as a copy leaves them. Rows fill from the first, so it halves its way to the last one
/// written.
std::int64_t rowsBeforeZeros(const std::vector<Leaf>& leaves, std::int64_t capacity) {
  constexpr std::int64_t kMostValuesEach = 16384;
  const auto isWritten = [&](std::int64_t row) {
    return std::ranges::any_of(leaves, [&](const Leaf& leaf) {
      const Tensor values = leaf.values[{row}];
      const std::vector<std::byte> bytes = readRegion(values, {0, std::min(values.elementCount(), kMostValuesEach)});
      return std::ranges::any_of(bytes, [](std::byte byte) { return byte != std::byte{0}; });
    });
  };
  if (isWritten(capacity - 1)) return capacity;
  Range unknown{0, capacity - 1};
  while (!unknown.empty()) {
    const std::int64_t middle = unknown.begin + unknown.size() / 2;
    isWritten(middle) ? unknown.begin = middle + 1 : unknown.end = middle;
  }
  return unknown.begin;
}

}  // namespace

RowModel estimateScratchRows(const TensorDict& dict) {
  constexpr std::size_t kMostLeaves = 256;
  if (dict.batchSize().empty() || dict.isStack() || dict.child("next") == nullptr) return {};
  const std::int64_t capacity = dict.batchSize().front();
  std::vector<Leaf> leaves = leavesOf(dict);
  std::erase_if(
      leaves, [&](const Leaf& leaf) { return leaf.values.elementCount() == 0 || !leaf.values.startsWith({capacity}); });
  std::int64_t filled = 0;
  try {
    if (leaves.size() > kMostLeaves || !std::ranges::all_of(leaves, &Tensor::isMapped, &Leaf::values)) return {};
    if (std::ranges::none_of(leaves, isSparse)) {
      filled = rowsBeforeZeros(leaves, capacity);
    } else {
      for (const Leaf& leaf : leaves) filled = rowsWritten(leaf.values, filled);
    }
  } catch (const Error&) {
    return {};  // the leaf says what is wrong when it is read
  }
  return filled > 0 && filled < capacity ? RowModel{.filledRows = filled, .isEstimated = true} : RowModel();
}

}  // namespace tdscope
