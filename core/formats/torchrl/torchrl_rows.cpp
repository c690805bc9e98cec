#include "core/formats/torchrl/torchrl_rows.h"

#include <algorithm>

namespace tdscope {

RowModel inferRowModel(const Shape& batchSize, const BufferCounters& counters) {
  if (batchSize.empty()) return {};
  const std::int64_t capacity = batchSize[0];
  const std::int64_t columns = batchSize.size() > 1 ? std::max<std::int64_t>(batchSize[1], 1) : 1;
  const bool cursorAgrees = counters.length % columns == 0 && counters.cursor == counters.length / columns &&
                            (!counters.writeCount || counters.writeCount == counters.cursor);
  const bool countsSteps = counters.length > capacity || cursorAgrees;

  RowModel rows;
  rows.filledRows = std::clamp<std::int64_t>(countsSteps ? counters.length / columns : counters.length, 0, capacity);
  rows.timeAxis = columns > 1 && !countsSteps ? 1 : 0;  // there each row is a piece of a trajectory
  if (rows.filledRows == capacity && counters.cursor > 0 && counters.cursor < capacity)
    rows.oldestRow = *counters.cursor;
  return rows;
}

Json storageMetadata(const Shape& batchSize, const RowModel& rows) {
  const std::int64_t filled = rows.filledRows.value_or(batchSize.at(0));
  const std::int64_t stepsPerRow = batchSize.size() > 1 && rows.timeAxis == 0 ? batchSize[1] : 1;
  return Json::Object{{"metadata", Json::Object()},
                      {"is_pytree", false},
                      {"len", filled * stepsPerRow},
                      {"cursor", filled < batchSize[0] ? filled : rows.oldestRow}};
}

}  // namespace tdscope
