#include "core/sampling/row_gatherer.h"

#include <algorithm>
#include <cstring>

#include "core/base/parallel.h"
#include "core/tensor/sources/mapped_file.h"
#include "core/tensor/transfer.h"

namespace tdscope {
namespace {

/// A call of memcpy costs as much as a short row does, so such a one is copied in pieces of a fixed size.
inline void copyRow(std::byte* to, const std::byte* from, std::size_t byteSize) {
  constexpr std::size_t kPiece = 16;
  if (byteSize < kPiece || byteSize > 8 * kPiece) return void(std::memcpy(to, from, byteSize));
  for (std::size_t at = 0; at + kPiece < byteSize; at += kPiece) std::memcpy(to + at, from + at, kPiece);
  std::memcpy(to + byteSize - kPiece, from + byteSize - kPiece, kPiece);
}

/// Nearly every row misses the caches, so the time goes into waiting, and several waits are begun at once. `rowBytes`
/// is a constant for the usual sizes, which makes each copy one instruction.
template <typename Size>
void copyRows(const std::byte* first, std::int64_t stride, std::span<const std::int64_t> rows, Size rowBytes,
              std::byte* out) {
  constexpr std::size_t kRowsAhead = 32;
  constexpr std::size_t kLineBytes = 64;
  const std::size_t lastAhead = std::min<std::size_t>(rowBytes, 2 * kLineBytes) - 1;
  const auto prefetch = [&](std::size_t i) {
    __builtin_prefetch(first + rows[i] * stride);
    if (rowBytes > sizeof(std::int64_t)) __builtin_prefetch(first + rows[i] * stride + lastAhead);
  };
  for (std::size_t i = 0; i < std::min(kRowsAhead, rows.size()); ++i) prefetch(i);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (i + kRowsAhead < rows.size()) prefetch(i + kRowsAhead);
    copyRow(out + i * rowBytes, first + rows[i] * stride, rowBytes);
  }
}

template <std::size_t Bytes>
using FixedSize = std::integral_constant<std::size_t, Bytes>;

}  // namespace

PickedRows::PickedRows(std::vector<std::int64_t> picked, std::int64_t runLength)
    : positions(std::move(picked)), highest(std::ranges::max(positions)) {
  if (runLength < 2) return;
  runStarts.reserve(positions.size() / static_cast<std::size_t>(runLength));
  const auto isApart = [](std::int64_t row, std::int64_t next) { return next != row + 1; };
  for (auto run = positions.begin(); run != positions.end(); run += runLength) {
    if (std::adjacent_find(run, run + runLength, isApart) != run + runLength) {
      runStarts.clear();
      return;
    }
    runStarts.push_back(*run);
  }
}

RowGatherer::RowGatherer(Tensor leaf, Shape pickedSizes, bool mayStayOpen)
    : m_leaf(std::move(leaf)), m_pickedSizes(std::move(pickedSizes)) {
  const Axes& axes = m_leaf.layout().axes;
  const auto firstOfRow = axes.begin() + std::ssize(m_pickedSizes);
  const Layout rows = Layout{0, Axes(axes.begin(), firstOfRow)}.coalesced();
  const Layout row{0, Axes(firstOfRow, axes.end())};
  m_rowBytes = row.elementCount() * itemBytes(m_leaf.dtype());
  const bool isEvenlySpaced = rows.axes.empty() || (rows.axes.size() == 1 && !rows.axes[0].gather);
  if (m_rowBytes == 0 || !isEvenlySpaced || !row.isContiguous(itemBytes(m_leaf.dtype()))) return;
  m_rowStride = rows.axes.empty() ? 0 : rows.axes[0].byteStride;
  if (!mayStayOpen || m_leaf.source()->parts() != nullptr) m_joined = JoinedBytes::of(m_leaf.source());
  const std::optional<FileRegion> region = m_leaf.source()->fileRegion();
  if (m_joined || !mayStayOpen || (region && region->file->hasHolesInMemory())) return;
  std::unique_ptr<Lease> lease = m_leaf.source()->lease();
  if (lease->address() == nullptr) return;
  m_firstRow = lease->address() + m_leaf.layout().offsetOf(0);
  m_lease = std::move(lease);
}

void RowGatherer::gather(const PickedRows& rows, std::byte* out, const Job& job) const {
  const std::int64_t byteSize = std::ssize(rows.positions) * m_rowBytes;
  if (byteSize == 0) return;
  if (!readsInPlace()) {
    Index lists(m_pickedSizes.size(), IndexList());
    for (const std::int64_t position : rows.positions) {
      const Shape index = unravel(position, m_pickedSizes);
      for (std::size_t i = 0; i < index.size(); ++i) std::get<IndexList>(lists[i]).push_back(index[i]);
    }
    return copyToMemory(m_leaf[lists], {out, static_cast<std::size_t>(byteSize)}, job);
  }
  const std::span starts(!rows.runStarts.empty() && m_rowStride == m_rowBytes ? rows.runStarts : rows.positions);
  const std::int64_t pieceBytes = byteSize / std::ssize(starts);
  constexpr std::int64_t kPartBytes = 512 * kKiB;
  const auto partPieces = static_cast<std::size_t>(ceilDiv(kPartBytes, pieceBytes));
  if (starts.size() <= partPieces) {
    gatherInPlace(starts, pieceBytes, out);
  } else {
    parallelFor((starts.size() + partPieces - 1) / partPieces, [&](std::size_t part) {
      job.checkpoint();
      const std::size_t first = part * partPieces;
      gatherInPlace(starts.subspan(first, std::min(partPieces, starts.size() - first)), pieceBytes,
                    out + static_cast<std::int64_t>(first) * pieceBytes);
    });
  }
  if (m_joined) return;
  const std::int64_t reach = m_rowStride > 0 ? rows.highest * m_rowStride : 0;
  m_lease->verifyBefore(m_firstRow - m_lease->address() + reach + m_rowBytes);
}

void RowGatherer::gatherInPlace(std::span<const std::int64_t> starts, std::int64_t pieceBytes, std::byte* out) const {
  if (m_joined) {
    std::vector<std::int64_t> offsets(starts.begin(), starts.end());
    const std::int64_t first = m_leaf.layout().offsetOf(0);
    for (std::int64_t& each : offsets) each = first + each * m_rowStride;
    return m_joined->gather(offsets, pieceBytes, out);
  }
  const auto copy = [&](auto byteSize) { copyRows(m_firstRow, m_rowStride, starts, byteSize, out); };
  switch (pieceBytes) {
    case 1: return copy(FixedSize<1>());
    case 4: return copy(FixedSize<4>());
    case 8: return copy(FixedSize<8>());
    case 12: return copy(FixedSize<12>());
    default: return copy(static_cast<std::size_t>(pieceBytes));
  }
}

}  // namespace tdscope
