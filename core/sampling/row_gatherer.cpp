#include "core/sampling/row_gatherer.h"

#include <algorithm>
#include <cstring>

#include "core/base/file.h"
#include "core/base/parallel.h"
#include "core/tensor/transfer.h"

namespace tdscope {
namespace {

/// Reading a hole through a mapping would fill it there.
bool hasHolesInMemory(const Storage& storage) {
  return !storage.file.empty() && storage.fileAllocatedBytes < storage.fileBytes &&
         File::openToRead(storage.file).livesInMemory();
}

/// Nearly every row misses the caches, so the time goes into waiting, and several waits are begun at once. `rowBytes`
/// is a constant for the usual sizes, which makes each copy one instruction.
template <typename Size>
void copyRows(const std::byte* first, std::int64_t stride, std::span<const std::int64_t> rows, Size rowBytes,
              std::byte* out) {
  constexpr std::size_t kRowsAhead = 16;
  constexpr std::size_t kLineBytes = 64;
  const std::size_t lastAhead = std::min<std::size_t>(rowBytes, 2 * kLineBytes) - 1;
  const auto prefetch = [&](std::size_t i) {
    __builtin_prefetch(first + rows[i] * stride);
    if (rowBytes > sizeof(std::int64_t)) __builtin_prefetch(first + rows[i] * stride + lastAhead);
  };
  for (std::size_t i = 0; i < std::min(kRowsAhead, rows.size()); ++i) prefetch(i);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (i + kRowsAhead < rows.size()) prefetch(i + kRowsAhead);
    std::memcpy(out + i * rowBytes, first + rows[i] * stride, rowBytes);
  }
}

template <std::size_t Bytes>
using FixedSize = std::integral_constant<std::size_t, Bytes>;

}  // namespace

RowGatherer::RowGatherer(Tensor leaf, Shape pickedSizes, bool mayStayOpen)
    : m_leaf(std::move(leaf)), m_pickedSizes(std::move(pickedSizes)) {
  const Axes& axes = m_leaf.layout().axes;
  const auto firstOfRow = axes.begin() + std::ssize(m_pickedSizes);
  const Layout rows = Layout{0, Axes(axes.begin(), firstOfRow)}.coalesced();
  const Layout row{0, Axes(firstOfRow, axes.end())};
  m_rowBytes = row.elementCount() * itemBytes(m_leaf.dtype());
  const bool isEvenlySpaced = rows.axes.empty() || (rows.axes.size() == 1 && !rows.axes[0].gather);
  if (!mayStayOpen || m_rowBytes == 0 || !isEvenlySpaced || !row.isContiguous(itemBytes(m_leaf.dtype())) ||
      hasHolesInMemory(m_leaf.storage()))
    return;
  std::unique_ptr<Lease> lease = m_leaf.source()->lease();
  if (lease->address() == nullptr) return;
  m_firstRow = lease->address() + m_leaf.layout().offsetOf(0);
  m_rowStride = rows.axes.empty() ? 0 : rows.axes[0].byteStride;
  m_lease = std::move(lease);
}

void RowGatherer::gather(std::span<const std::int64_t> positions, std::byte* out, const Job& job) const {
  const std::int64_t byteSize = std::ssize(positions) * m_rowBytes;
  if (byteSize == 0) return;
  if (!m_lease) {
    Index lists(m_pickedSizes.size(), IndexList());
    for (const std::int64_t position : positions) {
      const Shape index = unravel(position, m_pickedSizes);
      for (std::size_t i = 0; i < index.size(); ++i) std::get<IndexList>(lists[i]).push_back(index[i]);
    }
    return copyToMemory(m_leaf[lists], {out, static_cast<std::size_t>(byteSize)}, job);
  }
  constexpr std::int64_t kPartBytes = 512 * kKiB;
  const auto partRows = static_cast<std::size_t>(ceilDiv(kPartBytes, m_rowBytes));
  if (positions.size() <= partRows) {
    gatherInPlace(positions, out);
  } else {
    parallelFor((positions.size() + partRows - 1) / partRows, [&](std::size_t part) {
      job.checkpoint();
      const std::size_t first = part * partRows;
      gatherInPlace(positions.subspan(first, std::min(partRows, positions.size() - first)),
                    out + static_cast<std::int64_t>(first) * m_rowBytes);
    });
  }
  m_lease->verify();
}

void RowGatherer::gatherInPlace(std::span<const std::int64_t> positions, std::byte* out) const {
  const auto copy = [&](auto rowBytes) { copyRows(m_firstRow, m_rowStride, positions, rowBytes, out); };
  switch (m_rowBytes) {
    case 1: return copy(FixedSize<1>());
    case 4: return copy(FixedSize<4>());
    case 8: return copy(FixedSize<8>());
    case 16: return copy(FixedSize<16>());
    default: return copy(static_cast<std::size_t>(m_rowBytes));
  }
}

}  // namespace tdscope
