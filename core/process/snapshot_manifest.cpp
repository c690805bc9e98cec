#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/process/shared_snapshot.h"

namespace tdscope {
namespace {

RowModel rowsOfBuffer(const HeldBuffer& buffer, const Shape& batchSize) {
  if (buffer.ndim == 0 || buffer.ndim > batchSize.size()) {
    throw Error(ErrorKind::Argument, fmt::format("a buffer of {} dimensions cannot have the batch size {}", buffer.ndim,
                                                 formatShape(batchSize)));
  }
  const std::int64_t capacity = batchSize[0];
  const std::int64_t stepsPerRow = elementCount(withLeading(leadingSizes(batchSize, buffer.ndim), 1, {}));
  const std::int64_t filled =
      std::clamp<std::int64_t>(ceilDiv(buffer.length, std::max<std::int64_t>(stepsPerRow, 1)), 0, capacity);
  RowModel rows{.filledRows = filled, .recordedLength = buffer.length};
  // Where the length counts rows of several steps, each row is a piece of a trajectory.
  rows.timeAxis = buffer.ndim == 1 && batchSize.size() > 1 && batchSize[1] > 1 ? 1 : 0;
  if (filled < capacity || capacity < 2) return rows;
  if (!buffer.cursor) rows.order = RingOrder::Unknown;
  if (buffer.cursor > 0 && buffer.cursor < capacity) rows.oldestRow = *buffer.cursor;
  return rows;
}

/// A member of a stack along the rows is one row, whatever its first size is.
bool allLeavesFollowRows(const std::vector<HeldEntry>& entries) {
  return std::ranges::none_of(entries, [](const HeldEntry& entry) { return entry.kind == NodeKind::Stack; });
}

}  // namespace

SnapshotManifest planSharedSnapshot(const ShareRequest& request) {
  const std::vector<HeldEntry>& entries = request.entries;
  if (entries.empty()) throw Error(ErrorKind::Argument, "there is nothing to share");
  const Shape& batchSize = entries.front().traits.batchSize;
  std::vector<HeldTensor> tensors;
  for (const HeldEntry& entry : entries) tensors.push_back(entry.tensor);
  SnapshotManifest terms{request,
                         request.buffer ? rowsOfBuffer(*request.buffer, batchSize) : RowModel(),
                         traceTensors(tensors),
                         std::vector<std::optional<GpuShare>>(entries.size()),
                         {},
                         pageBytes()};

  const bool skipsRows = hasUnfilledRows(terms.rows, batchSize) && allLeavesFollowRows(entries);
  GpuExporter exporter(request.reader == SnapshotReader::AnotherProcess);
  std::int64_t copiedBytes = 0;
  for (std::size_t place = 0; place < entries.size(); ++place) {
    const HeldEntry& entry = entries[place];
    Traced& traced = terms.traced[place];
    if (entry.kind != NodeKind::Tensor && entry.kind != NodeKind::Jagged) continue;
    const Shape& shape = entry.tensor.shape;
    const std::int64_t byteSize = checkedByteSize(shape, itemBytes(entry.dtype));
    if (entry.differsFromItsBytes) traced.readablePath.clear();
    if (!traced.readablePath.empty() || byteSize == 0 || traced.location.storage == StorageKind::None) continue;
    if (request.reader == SnapshotReader::Nobody) continue;
    if (traced.location.storage == StorageKind::Device && !entry.differsFromItsBytes) {
      terms.onGpu[place] = exporter.share(entry.tensor);
      if (terms.onGpu[place]) continue;
    }
    const bool isCut = skipsRows && entry.kind == NodeKind::Tensor && startsWith(shape, {batchSize[0]});
    terms.toFill.push_back({place, terms.endOfSlots, isCut ? terms.rows.filledRows : std::nullopt});
    copiedBytes = saturatingAdd(copiedBytes, isCut ? byteSize / shape[0] * *terms.rows.filledRows : byteSize);
    constexpr std::int64_t kAlignment = 64;
    terms.endOfSlots = saturatingAdd(terms.endOfSlots, ceilDiv(byteSize, kAlignment) * kAlignment);
  }
  if (const Headroom room = memoryHeadroom(); copiedBytes > room.bytes) {
    throw Error(
        ErrorKind::Refused,
        fmt::format("the leaves that are not mapped take {} to copy, and {} allows {}; show a slice or some keys",
                    formatBytes(copiedBytes), room.limit, formatBytes(room.bytes)),
        request.name);
  }
  return terms;
}

}  // namespace tdscope
