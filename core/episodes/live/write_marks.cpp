#include "core/episodes/live/write_marks.h"

#include "core/dict/walk.h"
#include "core/tensor/reading/checksum.h"
#include "core/tensor/reading/region_reader.h"

namespace tdscope {
namespace {

std::optional<std::uint64_t> hashOfStoredRow(const Dataset& dataset, std::int64_t row) {
  constexpr int kMostLeaves = 64;
  constexpr std::int64_t kMostBytesEach = 16 * kKiB;
  Checksum checksum;
  int leaves = 0;
  for (const auto& [key, values] : leavesOf(dataset.root)) {
    if (values.storage().file.empty() || !values.startsWith({dataset.dict().batchSize()[0]})) continue;
    const Tensor own = values[{row}];
    const std::int64_t count = own.elementCount();
    const std::vector<std::byte> bytes =
        readRegion(own, {std::max<std::int64_t>(count - kMostBytesEach / itemBytes(own.dtype()), 0), count});
    checksum.add(std::string_view(reinterpret_cast<const char*>(bytes.data()), bytes.size()));
    if (++leaves == kMostLeaves) break;
  }
  return leaves > 0 ? std::optional(checksum.value()) : std::nullopt;
}

Ring ringOfAll(const Dataset& dataset) { return ringOf(dataset.rows, dataset.dict().batchSize()); }

}  // namespace

std::int64_t filledRowsOf(const Dataset& dataset) { return filledRowsOf(dataset.rows, dataset.dict().batchSize()); }

std::vector<WriteMark> withWriteMark(const Dataset& dataset, std::vector<WriteMark> earlier) {
  const std::int64_t filled = filledRowsOf(dataset);
  if (dataset.rows.filledRows == 0) return {WriteMark()};
  const Ring ring = ringOfAll(dataset);
  const bool hasOrder = filled > 0 && dataset.rows.order != RingOrder::Unknown;
  const auto hash = hasOrder ? hashOfStoredRow(dataset, ring.storedRow(filled - 1)) : std::nullopt;
  if (!hash) return {};
  if (!earlier.empty() && earlier[0].filledRows == filled && earlier[0].oldestRow == ring.oldestRow)
    earlier.erase(earlier.begin());
  earlier.insert(earlier.begin(), {filled, ring.oldestRow, *hash});
  earlier.resize(std::min<std::size_t>(earlier.size(), 2));
  return earlier;
}

std::optional<RowsSince> rowsSince(const Dataset& dataset, const std::vector<WriteMark>& marks) {
  const std::int64_t filled = filledRowsOf(dataset);
  if (filled == 0 || dataset.rows.order == RingOrder::Unknown) return std::nullopt;
  const Ring ring = ringOfAll(dataset);
  const auto droppedSince = [&](const WriteMark& mark) {
    return (ring.oldestRow - mark.oldestRow % filled + filled) % filled;
  };
  for (const WriteMark& mark : marks) {
    if (mark.filledRows == 0 && ring.oldestRow == 0 && filled >= marks[0].filledRows)
      return RowsSince{0, filled - marks[0].filledRows, 0};
    const std::int64_t settled = mark.filledRows - droppedSince(mark);
    if (settled <= 0 || settled > filled || hashOfStoredRow(dataset, ring.storedRow(settled - 1)) != mark.newestRowHash)
      continue;
    const std::int64_t dropped = droppedSince(marks[0]);
    const std::int64_t added = filled - marks[0].filledRows + dropped;
    // Data that is no buffer, and has not grown, was changed somewhere within.
    if (added < 0 || settled > filled - added || (settled == filled && !dataset.rows.filledRows)) return std::nullopt;
    return RowsSince{dropped, added, settled};
  }
  return std::nullopt;
}

}  // namespace tdscope
