#include "core/tensor/chunks/chunk_view.h"

#include <fmt/format.h>

#include "core/base/error.h"

namespace tdscope {
namespace {

Shape sizesWithBytes(const ChunkedArray& array) {
  Shape sizes = array.grid.shape();
  sizes.push_back(array.itemSize);
  return sizes;
}

}  // namespace

ChunkView ChunkView::whole(const ChunkedSource& source) {
  ChunkView view(source);
  view.m_sizes = sizesWithBytes(source.array());
  view.m_corner.resize(view.m_sizes.size());
  for (std::size_t i = 0; i < view.m_sizes.size(); ++i) view.m_walks.push_back({i, 1});
  return view;
}

std::optional<ChunkView> ChunkView::of(const Tensor& tensor) {
  const ChunkedSource* source = tensor.source()->chunks();
  if (source == nullptr || tensor.elementCount() == 0) return std::nullopt;
  const Shape sizes = sizesWithBytes(source->array());
  Layout array;
  array.appendContiguous(sizes, 1);
  const Layout bytes = chunkOf(tensor).layout().coalesced();
  ChunkView view(*source);
  view.m_corner = unravel(bytes.byteOffset, sizes);
  for (std::size_t i = bytes.axes.size(); i-- > 0;) {
    if (!view.prependAxis(bytes.axes[i], array.axes)) return std::nullopt;
  }
  return view;
}

// An axis of a reshaped view goes through several of the array's dimensions, and is taken apart from the inside.
bool ChunkView::prependAxis(Axis axis, const Axes& array) {
  const auto prepend = [this](std::int64_t size, Walk walk) {
    m_sizes.insert(m_sizes.begin(), size);
    m_walks.insert(m_walks.begin(), walk);
  };
  if (axis.gather) return false;
  if (axis.byteStride == 0) {
    prepend(axis.size, {grid().rank(), 0});
    return true;
  }
  while (axis.size > 1) {
    const auto along = std::ranges::find_if(
        array, [&](const Axis& own) { return own.size > 1 && own.byteStride <= std::abs(axis.byteStride); });
    if (along == array.end() || axis.byteStride % along->byteStride != 0) return false;
    const Walk walk{static_cast<std::size_t>(along - array.begin()), axis.byteStride / along->byteStride};
    const auto isSame = [&](const Walk& other) { return other.dimension == walk.dimension && other.step != 0; };
    const std::int64_t corner = m_corner[walk.dimension];
    const std::int64_t room = (walk.step > 0 ? along->size - 1 - corner : corner) / std::abs(walk.step) + 1;
    const std::int64_t size = std::min(axis.size, room);
    const bool wrapsEvenly = size * std::abs(walk.step) == along->size && axis.size % size == 0 && size > 1;
    if (std::ranges::any_of(m_walks, isSame) || (size < axis.size && !wrapsEvenly)) return false;
    prepend(size, walk);
    axis = {axis.size / size, axis.byteStride * size, nullptr};
  }
  return true;
}

std::int64_t ChunkView::byteSize() const {
  std::int64_t count = 1;
  for (const std::int64_t size : m_sizes) count *= size;
  return count;
}

bool ChunkView::repeatsElements() const { return std::ranges::count(m_walks, 0, &Walk::step) > 0; }

ChunkView ChunkView::within(const Box& box) const {
  ChunkView part = *this;
  for (std::size_t i = 0; i < box.size(); ++i) {
    part.m_corner[m_walks[i].dimension] += box[i].begin * m_walks[i].step;
    part.m_sizes[i] = box[i].size();
  }
  return part;
}

ChunkView ChunkView::inChunkOrder() const {
  ChunkView sorted(*m_source);
  sorted.m_corner = m_corner;
  std::vector<std::size_t> order = m_source->array().order;
  order.push_back(grid().rank());
  for (const std::size_t dimension : order) {
    for (std::size_t i = 0; i < m_walks.size(); ++i) {
      if (m_walks[i].dimension != dimension) continue;
      sorted.m_sizes.push_back(m_sizes[i]);
      sorted.m_walks.push_back(m_walks[i]);
    }
  }
  return sorted;
}

bool ChunkView::isCut(std::size_t axis) const { return m_walks[axis].dimension < grid().rank(); }

Range ChunkView::positionsWithin(std::size_t axis, Range span) const {
  const auto [dimension, step] = m_walks[axis];
  const Range from = span.shifted(-m_corner[dimension]);
  const Range positions = step > 0 ? Range{ceilDiv(from.begin, step), ceilDiv(from.end, step)}
                                   : Range{ceilDiv(1 - from.end, -step), ceilDiv(1 - from.begin, -step)};
  return positions.clippedTo({0, m_sizes[axis]});
}

Range ChunkView::segmentAt(std::size_t axis, std::int64_t position) const {
  if (!isCut(axis)) return {0, m_sizes[axis]};
  const auto [dimension, step] = m_walks[axis];
  const std::int64_t along = grid().cellAlong(dimension, m_corner[dimension] + position * step);
  return positionsWithin(axis, grid().spanAlong(dimension, along));
}

std::optional<ChunkView::Box> ChunkView::boxIn(const Shape& wanted) const {
  Box box;
  for (std::size_t i = 0; i < m_walks.size(); ++i) {
    const std::size_t dimension = m_walks[i].dimension;
    box.push_back(isCut(i) ? positionsWithin(i, grid().spanAlong(dimension, wanted[dimension])) : Range{0, m_sizes[i]});
    if (box.back().empty()) return std::nullopt;
  }
  return within(box).cell() == wanted ? std::optional(box) : std::nullopt;
}

Shape ChunkView::cell() const {
  Shape place;
  for (std::size_t i = 0; i < grid().rank(); ++i) place.push_back(grid().cellAlong(i, m_corner[i]));
  return place;
}

Layout ChunkView::layoutIn(const Tensor& chunk) const {
  const Axes& stored = chunk.layout().axes;
  Layout layout{chunk.layout().byteOffset + m_corner.back(), {}};
  bool fits = stored.size() == m_corner.size() && stored.back().size == m_source->array().itemSize;
  for (std::size_t i = 0; fits && i < grid().rank(); ++i) {
    const Range span = grid().spanAlong(i, grid().cellAlong(i, m_corner[i]));
    fits = stored[i].size >= span.size() && !stored[i].gather;
    if (fits) layout.byteOffset += stored[i].offsetOf(m_corner[i] - span.begin);
  }
  if (!fits) {
    throw Error(ErrorKind::Format, fmt::format("the chunk at {} is smaller than its place in the array",
                                               formatShape(grid().cornerOf(cell()))));
  }
  for (std::size_t i = 0; i < m_walks.size(); ++i) {
    if (m_sizes[i] > 1) layout.axes.push_back({m_sizes[i], m_walks[i].step * stored[m_walks[i].dimension].byteStride});
  }
  return layout;
}

Range ChunkView::slabAt(std::int64_t byteOffset) const {
  Range slab{0, byteSize()};
  for (std::size_t i = 0; i < m_sizes.size(); ++i) {
    const std::int64_t each = slab.size() / m_sizes[i];
    const Range segment = segmentAt(i, (byteOffset - slab.begin) / each);
    slab = Range{segment.begin * each, segment.end * each}.shifted(slab.begin);
    if (segment.size() > 1) break;
  }
  return slab;
}

std::int64_t ChunkView::nextChunkBoundary(std::int64_t byteOffset) const {
  // A view that repeats as a whole has no chunk boundary, but is usually one row, and not worth giving up the other
  // cores for.
  const bool repeatsWhole = !m_walks.empty() && m_walks.front().step == 0;
  if (m_source->array().cost == ChunkCost::Plain || repeatsWhole || byteOffset >= byteSize()) return byteOffset;
  const Range slab = slabAt(byteOffset);
  return slab.begin == byteOffset ? byteOffset : slab.end;
}

bool ChunkView::isWorthListing(std::int64_t byteCount) const {
  return byteCount >= std::min(m_source->byteSize() / 16, 64 * kMiB);
}

Ranges ChunkView::storedBytes(FunctionRef<Range(const Box&)> runOf) const {
  if (byteSize() == 0) return {};
  if (!isWorthListing(byteSize())) return {{0, byteSize()}};
  const auto& cells = m_source->storedCells();
  if (!cells) return {{0, byteSize()}};
  Ranges runs;
  for (const std::int64_t number : *cells) {
    if (const auto box = boxIn(unravel(number, grid().counts()))) runs.push_back(runOf(*box));
  }
  std::ranges::sort(runs, {}, &Range::begin);
  Ranges joined;
  for (const Range& run : runs) appendRange(joined, run);
  return joined;
}

Ranges ChunkView::storedBytes() const {
  return storedBytes([this](const Box& box) {
    std::int64_t first = 0;
    for (std::size_t i = 0; i < box.size(); ++i) first = first * m_sizes[i] + box[i].begin;
    return slabAt(first);
  });
}

}  // namespace tdscope
