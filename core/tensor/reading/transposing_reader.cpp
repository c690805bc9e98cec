#include "core/tensor/reading/transposing_reader.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace tdscope {
namespace {

constexpr std::size_t kColumnsAtOnce = 16;
using ColumnRuns = std::array<const std::byte*, kColumnsAtOnce>;

template <std::size_t Bytes>
void interleaveItems(const ColumnRuns& runs, std::size_t columns, std::size_t rows, std::size_t rowBytes,
                     std::byte* out) {
  for (std::size_t row = 0; row < rows; ++row, out += rowBytes) {
    for (std::size_t column = 0; column < columns; ++column)
      std::memcpy(out + column * Bytes, runs[column] + row * Bytes, Bytes);
  }
}

auto interleaverFor(std::int64_t itemSize) {
  switch (itemSize) {
    case 1: return interleaveItems<1>;
    case 2: return interleaveItems<2>;
    case 4: return interleaveItems<4>;
    case 8: return interleaveItems<8>;
    default: return interleaveItems<16>;
  }
}

}  // namespace

std::optional<TransposingReader> TransposingReader::of(const Layout& coalesced, std::int64_t itemSize) {
  const Axes& axes = coalesced.axes;
  const auto rows = std::ranges::find(axes, itemSize, &Axis::byteStride);
  const auto isIrregular = [](const Axis& axis) { return axis.gather || axis.byteStride == 0; };
  if (axes.end() - rows < 2 || std::ranges::any_of(axes, isIrregular)) return std::nullopt;
  TransposingReader reader;
  reader.m_outer = {coalesced.byteOffset, {axes.begin(), rows}};
  reader.m_rowCount = rows->size;
  reader.m_columns = {0, {rows + 1, axes.end()}};
  reader.m_columnCount = reader.m_columns.elementCount();
  reader.m_itemSize = itemSize;
  reader.m_fitsResidentSet = coalesced.bounds(itemSize).size() <= 128 * kMiB;
  if (reader.m_columns.bounds(itemSize).size() < kMiB || 2 * reader.m_columnCount * itemSize > kBandBytes)
    return std::nullopt;
  return reader;
}

bool TransposingReader::copy(Lease& lease, Range positions, std::byte* out, bool mayHaveHoles) {
  m_run = {positions.begin == m_run.end ? m_run.begin : positions.begin, positions.end};
  const bool isExpected = positions.clippedTo(m_expected) == positions;
  if (!isExpected && m_run.size() < 2 * m_columnCount && positions.clippedTo(m_held) != positions) return false;
  // A run this long costs no more for each byte than a longer one, and keeps the band in the cache.
  constexpr std::int64_t kAmpleRunBytes = 16 * kKiB;
  const std::int64_t mostRows = std::min(kAmpleRunBytes, kBandBytes / m_columnCount) / m_itemSize;
  // With no hint it reads ahead by a multiple of what was wanted so far, which bounds the waste.
  const std::int64_t wantedEnd = isExpected ? m_expected.end : m_run.end + 3 * (positions.begin - m_run.begin);
  for (std::int64_t at = positions.begin; at < positions.end;) {
    if (at < m_held.begin || at >= m_held.end) {
      const std::int64_t row = at / m_columnCount;
      const std::int64_t endOfMatrix = (row / m_rowCount + 1) * m_rowCount;
      loadBand(lease, {row, std::min({row + mostRows, endOfMatrix, ceilDiv(wantedEnd, m_columnCount)})}, mayHaveHoles);
    }
    const std::int64_t count = std::min(positions.end, m_held.end) - at;
    std::memcpy(out + (at - positions.begin) * m_itemSize, m_band.data() + (at - m_held.begin) * m_itemSize,
                static_cast<std::size_t>(count * m_itemSize));
    at += count;
  }
  return true;
}

void TransposingReader::loadBand(Lease& lease, Range rows, bool mayHaveHoles) {
  const std::int64_t first = m_outer.offsetOf(rows.begin / m_rowCount) + rows.begin % m_rowCount * m_itemSize;
  const auto runBytes = static_cast<std::size_t>(rows.size() * m_itemSize);
  const auto columnCount = static_cast<std::size_t>(m_columnCount);
  const auto itemSize = static_cast<std::size_t>(m_itemSize);
  const bool readsInPlace = lease.address() != nullptr && m_fitsResidentSet && !mayHaveHoles;
  m_held = {};
  m_band.resize(runBytes * columnCount);
  m_columnRuns.resize(readsInPlace ? 0 : runBytes * kColumnsAtOnce);
  ColumnRuns runs{};
  for (std::size_t column = 0; column < columnCount; column += kColumnsAtOnce) {
    const std::size_t count = std::min(kColumnsAtOnce, columnCount - column);
    for (std::size_t i = 0; i < count; ++i) {
      const std::int64_t offset = first + m_columns.offsetOf(static_cast<std::int64_t>(column + i));
      if (!readsInPlace) lease.readAndRelease(offset, std::span(m_columnRuns).subspan(i * runBytes, runBytes));
      runs[i] = readsInPlace ? lease.address() + offset : m_columnRuns.data() + i * runBytes;
    }
    interleaverFor(m_itemSize)(runs, count, runBytes / itemSize, columnCount * itemSize,
                               m_band.data() + column * itemSize);
  }
  m_held = {rows.begin * m_columnCount, rows.end * m_columnCount};
}

}  // namespace tdscope
