#include "core/formats/torchrl/scratch_rows.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/dict/walk.h"
#include "core/formats/torchrl/wrap_point.h"
#include "core/tensor/reading/region_reader.h"

namespace tdscope {
namespace {

constexpr std::int64_t kProbeBytes = 64 * kKiB;

/// One past the last row among `positions` that has a byte other than zero; 0 if there is none.
std::int64_t endOfWrittenRows(RegionReader& reader, const Tensor& leaf, Range positions) {
  const std::int64_t itemSize = itemBytes(leaf.dtype());
  const std::span bytes(reader.view(positions), static_cast<std::size_t>(positions.size() * itemSize));
  const auto last = std::find_if(bytes.rbegin(), bytes.rend(), [](std::byte byte) { return byte != std::byte{0}; });
  reader.verify();
  if (last == bytes.rend()) return 0;
  return ceilDiv(positions.begin + ceilDiv(bytes.rend() - last, itemSize), leaf.elementCount() / leaf.size(0));
}

/// The least and the most rows that the leaf can fill, judged by the end of what its file stores.
Range boundsOfFilledRows(const Tensor& leaf, std::int64_t known) {
  RegionReader reader(leaf);
  const Ranges stored = reader.storedPositions();
  const std::int64_t perRow = leaf.elementCount() / leaf.size(0);
  if (stored.empty() || stored.back().end <= known * perRow) return {known, known};
  // A file system stores whole blocks, so before a hole the zeros can run on for a while. With no hole in sight, which
  // is how some network file systems show every file, the end says little.
  const std::int64_t end = stored.back().end;
  const std::int64_t searchedBytes = totalSize(stored) < leaf.elementCount() ? 4 * kMiB : kProbeBytes;
  const Range tail{std::max(known * perRow, end - searchedBytes / itemBytes(leaf.dtype())), end};
  const std::int64_t written = endOfWrittenRows(reader, leaf, tail);
  return written > 0 ? Range{written, written} : Range{known, ceilDiv(tail.begin, perRow)};
}

/// The same as endOfWrittenRows() for a stretch of each leaf that starts at `row`.
std::int64_t probeFrom(const std::vector<Leaf>& leaves, std::int64_t row) {
  for (const Leaf& leaf : leaves) {
    const std::int64_t count = leaf.values.elementCount();
    const std::int64_t first = row * (count / leaf.values.size(0));
    RegionReader reader(leaf.values);
    const Range probed{first, std::min(count, first + kProbeBytes / itemBytes(leaf.values.dtype()))};
    if (const std::int64_t end = endOfWrittenRows(reader, leaf.values, probed); end > 0) return end;
  }
  return 0;
}

}  // namespace

std::optional<std::int64_t> rowsBeforeZeros(const TensorDict& dict) {
  constexpr std::size_t kMostLeaves = 256;
  if (dict.batchSize().empty() || dict.isStack()) return std::nullopt;
  const std::int64_t capacity = dict.batchSize().front();
  std::vector<Leaf> leaves = leavesOf(dict);
  std::erase_if(
      leaves, [&](const Leaf& leaf) { return leaf.values.elementCount() == 0 || !leaf.values.startsWith({capacity}); });
  const auto liesInFile = [](const Leaf& leaf) { return !leaf.values.storage().file.empty(); };
  if (leaves.size() > kMostLeaves || !std::ranges::all_of(leaves, liesInFile)) return std::nullopt;
  try {
    Range filled;  // the least and the most that it can be
    for (const Leaf& leaf : leaves) {
      if (filled.begin == capacity) break;
      const Range own = boundsOfFilledRows(leaf.values, filled.begin);
      filled = {own.begin, std::max(filled.end, own.end)};
    }
    // Rows fill from the first, so halving finds the last.
    while (!filled.empty()) {
      const std::int64_t middle = filled.begin + filled.size() / 2;
      const std::int64_t written = probeFrom(leaves, middle);
      filled = written > 0 ? Range{written, filled.end} : Range{filled.begin, middle};
    }
    return filled.begin;
  } catch (const Error&) {
    return std::nullopt;  // the leaf says what is wrong when it is read
  }
}

RowModel estimateScratchRows(const TensorDict& dict, const StepKeys& keys) {
  const bool holdsSteps = dict.child("next") != nullptr || !keys.isEmpty();
  const std::int64_t filled = holdsSteps ? rowsBeforeZeros(dict).value_or(0) : 0;
  if (filled == 0) return {};
  if (filled < dict.batchSize().front()) return {.filledRows = filled, .isEstimated = true};
  const std::optional<std::int64_t> wrapPoint = findWrapPoint(dict, keys.id);
  if (wrapPoint > 0) return {.filledRows = filled, .oldestRow = *wrapPoint, .order = RingOrder::Inferred};
  // A replay buffer's writer adds `index`. Without that, a full folder is more likely a dataset than a ring.
  if (!wrapPoint && dict.child("index") != nullptr) return {.filledRows = filled, .order = RingOrder::Unknown};
  return {};
}

RowModel estimateLostRows(const TensorDict& dict, const StepKeys& keys) {
  if (dict.batchSize().empty()) return {};
  const std::int64_t filled = rowsBeforeZeros(dict).value_or(dict.batchSize().front());
  if (filled < dict.batchSize().front()) return {.filledRows = filled, .isEstimated = true};
  const std::optional<std::int64_t> wrapPoint = findWrapPoint(dict, keys.id);
  return {.filledRows = filled,
          .oldestRow = wrapPoint.value_or(0),
          .isEstimated = true,
          .order = wrapPoint ? RingOrder::Inferred : RingOrder::Unknown};
}

}  // namespace tdscope
