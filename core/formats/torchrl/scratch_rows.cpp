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

}  // namespace

RowModel estimateScratchRows(const TensorDict& dict) {
  constexpr std::size_t kMostLeaves = 256;
  if (dict.batchSize().empty() || dict.isStack() || dict.child("next") == nullptr) return {};
  const std::int64_t capacity = dict.batchSize().front();
  const std::vector<Leaf> leaves = leavesOf(dict);
  std::int64_t filled = 0;
  try {
    if (leaves.size() > kMostLeaves || std::ranges::none_of(leaves, isSparse)) return {};
    for (const auto& [key, values] : leaves) {
      if (values.elementCount() > 0 && startsWith(values.shape(), {capacity})) filled = rowsWritten(values, filled);
    }
  } catch (const Error&) {
    return {};  // the leaf says what is wrong when it is read
  }
  return filled > 0 && filled < capacity ? RowModel{.filledRows = filled, .isEstimated = true} : RowModel();
}

}  // namespace tdscope
