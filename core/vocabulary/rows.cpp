#include "core/vocabulary/rows.h"

#include <fmt/format.h>

#include "core/base/text.h"

namespace tdscope {

std::vector<std::string> describeGuesses(const RowModel& rows, RowChoice choice) {
  std::vector<std::string> guesses;
  const std::string filled = formatCount(rows.filledRows.value_or(0), "row", "rows");
  const bool restsOnLength = rows.isEstimated && choice.filledOnly;
  if (restsOnLength && rows.recordedLength) {
    guesses.push_back(
        fmt::format("The filled length of {} is a guess: the recorded length, {}, may count rows or steps.", filled,
                    formatCount(*rows.recordedLength)));
  } else if (restsOnLength) {
    guesses.push_back(fmt::format("The filled length of {} is a guess, estimated from where the zeros start.", filled));
  }
  if (rows.order == RingOrder::Inferred) {
    guesses.push_back(
        fmt::format("The order of the rows is a guess: no cursor is recorded, but the trajectory ids drop at row {}.",
                    formatCount(rows.oldestRow)));
  } else if (rows.order == RingOrder::Unknown) {
    guesses.emplace_back(
        "The order of the rows is a guess: the buffer is full and no cursor is recorded, so row 0 is taken as the "
        "oldest.");
  }
  return guesses;
}

std::vector<Slice> Ring::storedSlices(const Slice& slice) const {
  const Layout picked = pickedPositions(slice, rowCount);
  const std::int64_t count = picked.axes[0].size;
  const std::int64_t step = picked.axes[0].byteStride;
  if (count == 0) return {Slice{0, 0}};
  const auto run = [&](std::int64_t from, std::int64_t length) {
    const std::int64_t start = storedRow(picked.byteOffset + from * step);
    const std::int64_t stop = start + (length - 1) * step + (step > 0 ? 1 : -1);
    return Slice{start, stop < 0 ? std::nullopt : std::optional(stop), step};
  };
  const std::int64_t first = storedRow(picked.byteOffset);
  const std::int64_t beforeWrapPoint = step > 0 ? ceilDiv(rowCount - first, step) : first / -step + 1;
  if (count <= beforeWrapPoint) return {run(0, count)};
  return {run(0, beforeWrapPoint), run(beforeWrapPoint, count - beforeWrapPoint)};
}

std::optional<Index> Ring::storedIndex(const Index& index) const {
  return oldestRow == 0 ? index : spelledOutIndex(index);
}

std::optional<Index> Ring::spelledOutIndex(const Index& index) const {
  if (index.empty() || std::holds_alternative<Ellipsis>(index[0]) || std::holds_alternative<NewAxis>(index[0]))
    return std::nullopt;
  if (const auto* slice = std::get_if<Slice>(&index.front())) {
    const std::vector<Slice> parts = storedSlices(*slice);
    return parts.size() == 1 ? std::optional(withFirstItem(index, parts[0])) : std::nullopt;
  }
  const Layout picked = pickedPositions(index.front(), rowCount);
  if (picked.axes.empty()) return withFirstItem(index, storedRow(picked.byteOffset));
  IndexList rows;
  for (std::int64_t i = 0; i < picked.axes[0].size; ++i) rows.push_back(storedRow(picked.axes[0].offsetOf(i)));
  return withFirstItem(index, std::move(rows));
}

std::int64_t filledRowsOf(const RowModel& rows, const Shape& batchSize) {
  return batchSize.empty() ? 0 : rows.filledRows.value_or(batchSize[0]);
}

Shape countedBatchSize(const RowModel& rows, const Shape& batchSize, RowChoice choice) {
  return choice.filledOnly && !batchSize.empty() ? withLeading(batchSize, 1, {filledRowsOf(rows, batchSize)})
                                                 : batchSize;
}

bool hasUnfilledRows(const RowModel& rows, const Shape& batchSize) {
  return rows.filledRows && !batchSize.empty() && *rows.filledRows < batchSize.front();
}

Ring ringOf(const RowModel& rows, const Shape& batchSize) {
  // Only a full buffer has wrapped.
  if (rows.oldestRow == 0 || batchSize.empty() || hasUnfilledRows(rows, batchSize)) return {};
  return {batchSize.front(), rows.oldestRow};
}

std::string describeRows(const RowModel& rows, const Shape& batchSize) {
  if (!rows.filledRows) return {};
  const std::string filled =
      fmt::format("{} of {} rows filled", formatCount(*rows.filledRows), formatCount(batchSize.front()));
  std::string text = rows.isEstimated ? filled + " (estimated)" : filled;
  if (rows.oldestRow != 0) text += ", oldest at row " + formatCount(rows.oldestRow);
  if (rows.order == RingOrder::Known) return text;
  return text + (rows.order == RingOrder::Inferred ? " (guessed)" : ", in an unknown order");
}

}  // namespace tdscope
