#include "core/vocabulary/tensors/index.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"

namespace tdscope {
namespace {

using Offsets = std::vector<std::int64_t>;

Error indexError(const std::string& cause) { return {ErrorKind::Argument, cause}; }

template <typename T>
std::size_t countOf(const Index& index) {
  return static_cast<std::size_t>(
      std::ranges::count_if(index, [](const IndexItem& item) { return std::holds_alternative<T>(item); }));
}

bool isAdvanced(const IndexItem& item) {
  return std::holds_alternative<std::int64_t>(item) || std::holds_alternative<IndexList>(item);
}

std::int64_t offsetAt(const Axis& axis, std::int64_t position, std::size_t dimension) {
  if (position < -axis.size || position >= axis.size) {
    throw indexError(
        fmt::format("index {} is out of range for dimension {} of size {}", position, dimension, axis.size));
  }
  return axis.offsetOf(position < 0 ? position + axis.size : position);
}

void appendSlice(Layout& result, const Axis& axis, const Slice& slice) {
  if (slice.isWhole()) return result.axes.push_back(axis);
  if (slice.step == 0) throw indexError("a slice's step cannot be zero");
  // A step longer than the axis picks one element whatever its length, and clamping it keeps the stride in range.
  const std::int64_t longest = std::max<std::int64_t>(axis.size, 1);
  const std::int64_t step = std::clamp(slice.step, -longest, longest);
  const std::int64_t low = step > 0 ? 0 : -1;
  const std::int64_t high = axis.size + low;
  const auto resolve = [&](std::optional<std::int64_t> end, std::int64_t absent) {
    return end ? std::clamp(*end < 0 ? *end + axis.size : *end, low, high) : absent;
  };
  const std::int64_t start = resolve(slice.start, step > 0 ? low : high);
  const std::int64_t stop = resolve(slice.stop, step > 0 ? high : low);
  const std::int64_t size = std::max<std::int64_t>(0, step == 1  ? stop - start
                                                      : step > 0 ? ceilDiv(stop - start, step)
                                                                 : ceilDiv(start - stop, -step));
  if (axis.gather) {
    auto offsets = std::make_shared<Offsets>();
    for (std::int64_t i = 0; i < size; ++i) offsets->push_back(axis.offsetOf(start + i * step));
    result.axes.push_back({size, 1, std::move(offsets)});
  } else {
    if (size > 0) result.byteOffset += axis.offsetOf(start);
    result.axes.push_back({size, size > 1 ? axis.byteStride * step : axis.byteStride, nullptr});
  }
}

/// Lists pair up item by item, and one of a single item goes with every item of the others.
std::size_t commonListLength(const Index& index) {
  std::size_t length = 1;
  for (const IndexItem& item : index) {
    const auto* list = std::get_if<IndexList>(&item);
    if (list == nullptr || list->size() == 1) continue;
    if (length != 1 && length != list->size()) {
      throw indexError(fmt::format("lists of {} and {} items cannot be paired", length, list->size()));
    }
    length = list->size();
  }
  return length;
}

/// For the usual index: only integers and slices, and no more of them than there are dimensions.
bool isPlain(const Index& index, std::size_t rank) {
  return index.size() <= rank && std::ranges::all_of(index, [](const IndexItem& item) {
           return std::holds_alternative<std::int64_t>(item) || std::holds_alternative<Slice>(item);
         });
}

}  // namespace

std::size_t spareDimensions(const Index& index, std::size_t rank) {
  const std::size_t ellipses = countOf<Ellipsis>(index);
  if (ellipses > 1) throw indexError("an index can hold only one '...'");
  const std::size_t used = index.size() - ellipses - countOf<NewAxis>(index);
  if (used > rank) {
    throw indexError(fmt::format("too many indices: {} for {}", used,
                                 formatCount(static_cast<std::int64_t>(rank), "dimension", "dimensions")));
  }
  return rank - used;
}

Index completeIndex(const Index& index, std::size_t rank) {
  const std::size_t spare = spareDimensions(index, rank);
  Index complete;
  for (const IndexItem& item : index) {
    if (std::holds_alternative<Ellipsis>(item)) {
      complete.insert(complete.end(), spare, Slice{});
    } else {
      complete.push_back(item);
    }
  }
  if (countOf<Ellipsis>(index) == 0) complete.insert(complete.end(), spare, Slice{});
  return complete;
}

bool gathersToFront(const Index& index) {
  if (countOf<IndexList>(index) == 0) return false;
  const auto first = std::find_if(index.begin(), index.end(), isAdvanced);
  return std::any_of(std::find_if_not(first, index.end(), isAdvanced), index.end(), isAdvanced);
}

void applyIndex(const Layout& layout, const Index& index, Layout& result) {
  result.byteOffset = layout.byteOffset;
  if (isPlain(index, layout.axes.size())) {
    for (std::size_t i = 0; i < index.size(); ++i) {
      if (const auto* position = std::get_if<std::int64_t>(&index[i])) {
        result.byteOffset += offsetAt(layout.axes[i], *position, i);
      } else {
        appendSlice(result, layout.axes[i], std::get<Slice>(index[i]));
      }
    }
    result.axes.insert(result.axes.end(), layout.axes.nth(index.size()), layout.axes.end());
    return;
  }
  Offsets gathered(countOf<IndexList>(index) > 0 ? commonListLength(index) : 0);
  std::optional<std::size_t> gatherAt;
  std::size_t dimension = 0;
  const std::size_t spare = spareDimensions(index, layout.axes.size());
  for (const IndexItem& item : index) {
    if (std::holds_alternative<Ellipsis>(item)) {
      result.axes.insert(result.axes.end(), layout.axes.nth(dimension), layout.axes.nth(dimension + spare));
      dimension += spare;
      continue;
    }
    if (std::holds_alternative<NewAxis>(item)) {
      result.axes.emplace_back();
      continue;
    }
    const Axis& axis = layout.axes[dimension];
    if (const auto* position = std::get_if<std::int64_t>(&item)) {
      result.byteOffset += offsetAt(axis, *position, dimension);
    } else if (const auto* list = std::get_if<IndexList>(&item)) {
      if (!gatherAt) gatherAt = gathersToFront(index) ? 0 : result.axes.size();
      for (std::size_t i = 0; i < gathered.size(); ++i) {
        gathered[i] += offsetAt(axis, (*list)[list->size() == 1 ? 0 : i], dimension);
      }
    } else {
      appendSlice(result, axis, std::get<Slice>(item));
    }
    ++dimension;
  }
  result.axes.insert(result.axes.end(), layout.axes.nth(dimension), layout.axes.end());
  if (gatherAt) {
    const auto size = static_cast<std::int64_t>(gathered.size());
    result.axes.insert(result.axes.begin() + static_cast<std::ptrdiff_t>(*gatherAt),
                       {size, 1, std::make_shared<Offsets>(std::move(gathered))});
  }
}

Layout applyIndex(const Layout& layout, const Index& index) {
  Layout result;
  applyIndex(layout, index, result);
  return result;
}

Shape indexedShape(const Shape& shape, const Index& index) {
  if (index.size() == 1 && !shape.empty() && std::holds_alternative<std::int64_t>(index[0])) {  // one row
    (void)offsetAt({shape[0]}, std::get<std::int64_t>(index[0]), 0);
    return {shape.begin() + 1, shape.end()};
  }
  return applyIndex(Layout::contiguous(shape, 1), index).shape();
}

Layout pickedPositions(const IndexItem& item, std::int64_t size) {
  return applyIndex(Layout::contiguous({size}, 1), {item});
}

}  // namespace tdscope
