#include "core/vocabulary/subject.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace tdscope {

std::int64_t RowAxis::positionOf(std::int64_t row) const {
  return std::clamp<std::int64_t>(floorDiv(row - first + step / 2, step), 0, std::max<std::int64_t>(count - 1, 0));
}

std::int64_t Subject::columnCount() const { return elementCount(withLeading(shape, 1, {})); }

std::string Subject::columnLabel(std::int64_t column) const {
  return fmt::format("{}", fmt::join(unravel(column, withLeading(shape, 1, {})), ", "));
}

Selection Subject::sameRowsOf(Key key) const {
  Selection other = selection;
  other.key = std::move(key);
  const bool isSliced = rows.linked && rows.count < wholeShape.front();
  other.index = isSliced ? formatIndex({Slice{rows.first, rows.rowAt(rows.count - 1) + 1, rows.step}}) : "";
  return other;
}

}  // namespace tdscope
