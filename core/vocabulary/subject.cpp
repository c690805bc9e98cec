#include "core/vocabulary/subject.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace tdscope {

std::int64_t RowAxis::positionOf(std::int64_t row) const {
  return std::clamp<std::int64_t>(floorDiv(row - first + step / 2, step), 0, std::max<std::int64_t>(count - 1, 0));
}

std::optional<std::int64_t> RowAxis::pickedRowAt(std::int64_t position) const {
  for (const Range& run : picked) {
    if (position < run.size()) return run.begin + position;
    position -= run.size();
  }
  return std::nullopt;
}

std::optional<std::int64_t> RowAxis::pickedPositionOf(std::int64_t row) const {
  std::int64_t before = 0;
  for (const Range& run : picked) {
    if (row >= run.begin && row < run.end) return before + row - run.begin;
    before += run.size();
  }
  return std::nullopt;
}

std::int64_t RowAxis::lastNumber() const {
  return picked.empty() ? rowAt(count - 1) : std::ranges::max(picked, {}, &Range::end).end - 1;
}

std::int64_t Subject::columnCount() const { return elementCount(withLeading(shape, 1, {})); }

std::string Subject::columnLabel(std::int64_t column) const {
  return fmt::format("{}", fmt::join(unravel(column, withLeading(shape, 1, {})), ", "));
}

std::string Subject::columnTitle(std::int64_t column) const {
  if (kind == NodeKind::Tensor && readable) {
    if (std::string name = columnName(column); !name.empty()) return name;
    if (shape.size() > 1) return columnLabel(column);
  }
  return tableColumns > 1 ? std::to_string(column) : "value";
}

std::string Subject::axisName(std::size_t axis) const {
  return axis < labels.shown.size() ? labels.shown[axis].name : "";
}

std::string Subject::positionName(std::size_t axis, std::int64_t position) const {
  const bool isNamed =
      axis < labels.shown.size() && position >= 0 && position < std::ssize(labels.shown[axis].positions);
  return isNamed ? labels.shown[axis].positions[static_cast<std::size_t>(position)] : "";
}

std::string Subject::columnName(std::int64_t column) const {
  std::vector<std::string> parts;
  bool hasName = !labels.held.empty();
  if (hasName) parts.push_back(labels.held);
  const Shape at = unravel(column, withLeading(shape, 1, {}));
  for (std::size_t axis = 1; axis < shape.size(); ++axis) {
    const std::string name = positionName(axis, at[axis - 1]);
    hasName = hasName || !name.empty();
    if (!name.empty() || shape[axis] > 1) parts.push_back(name.empty() ? std::to_string(at[axis - 1]) : name);
  }
  return hasName ? fmt::format("{}", fmt::join(parts, ", ")) : "";
}

Selection Subject::sameRowsOf(Key key) const {
  Selection other = selection;
  other.key = std::move(key);
  if (!rows.picked.empty()) {
    other.index = formatIndex({completeIndex(parseIndex(selection.index), wholeShape.size()).front()});
    return other;
  }
  const bool isSliced = rows.linked && rows.count < wholeShape.front();
  other.index = isSliced ? formatIndex({Slice{rows.first, rows.rowAt(rows.count - 1) + 1, rows.step}}) : "";
  return other;
}

}  // namespace tdscope
