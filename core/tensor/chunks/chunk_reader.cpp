#include "core/tensor/chunks/chunk_reader.h"

#include <fmt/format.h>

#include <cstring>

#include "core/base/budget_cache.h"
#include "core/base/parallel.h"
#include "core/tensor/reading/region_reader.h"
#include "core/tensor/reading/storage_order.h"
#include "core/tensor/reading/strided_copy.h"
#include "core/tensor/reshape.h"

namespace tdscope {
namespace {

constexpr std::int64_t kRecentChunkBytes = 256 * kMiB;

/// For the next request, which is often for the row beside. Never destroyed, since a job may outlive main.
BudgetCache& recentChunks() {
  static auto* cache = new BudgetCache(kRecentChunkBytes);
  return *cache;
}

/// Reads in the order in which the bytes are stored, and only then puts them in place.
void copyFromDisk(const Tensor& piece, std::byte* out, const Axes& outAxes) {
  const std::vector<std::size_t> order = storageOrder(piece);
  const Tensor bytes = permuted(piece, order);
  Layout target;
  for (const std::size_t axis : order) target.axes.push_back(outAxes[axis]);
  std::vector<std::byte> gathered(target.isContiguous(1) ? 0 : static_cast<std::size_t>(bytes.elementCount()));
  RegionReader reader(bytes);
  reader.copy({0, bytes.elementCount()}, gathered.empty() ? out : gathered.data());
  reader.verify();
  reader.doneWith({0, bytes.elementCount()});
  if (gathered.empty()) return;
  Layout inRows;
  inRows.appendContiguous(target.shape(), 1);
  copyStrided(out, target.axes, gathered.data(), inRows.axes, 1);
}

}  // namespace

ChunkReader::ChunkReader(ChunkView view)
    : m_view(std::move(view)), m_fetcher(m_view.source().array().store->fetcher()) {}

void ChunkReader::forgetChunksOf(const ChunkedSource& source) {
  recentChunks().forget(CacheKey<Tensor>(fmt::format("{} ", source.id())));
}

void ChunkReader::turnTo(ChunkView view) {
  m_view = std::move(view);
  m_slab = m_bandBytes = m_expected = {};
}

void ChunkReader::expect(Range bytes, const Job& job) {
  m_expected = bytes;
  m_job = job;
}

void ChunkReader::copy(Range bytes, std::byte* out) {
  while (!bytes.empty()) {
    if (bytes.begin < m_slab.begin || bytes.begin >= m_slab.end) {
      m_slab = m_view.slabAt(bytes.begin);
      m_held.clear();
      m_readUpTo = -1;
    }
    const Range part = bytes.clippedTo(m_slab);
    copyWithinSlab(part, out);
    m_readUpTo = bytes.begin = part.end;
    out += part.size();
  }
}

// Where each read takes a sliver of many chunks on disk, a wide band is read ahead.
void ChunkReader::copyWithinSlab(Range bytes, std::byte* out) {
  constexpr std::int64_t kBandBytes = 16 * kMiB;
  constexpr std::int64_t kManyPieces = 8;
  while (!bytes.empty()) {
    if (bytes.begin < m_bandBytes.begin || bytes.begin >= m_bandBytes.end) {
      if (bytes.begin != m_readUpTo || m_piecesOnDisk < kManyPieces) return copyBoxes(bytes, out);
      const Range band = Range{0, kBandBytes}.shifted(bytes.begin).clippedTo(m_slab);
      m_bandBytes = {};
      m_band.resize(static_cast<std::size_t>(band.size()));
      copyBoxes(band, m_band.data());
      m_bandBytes = band;
    }
    const Range part = bytes.clippedTo(m_bandBytes);
    std::memcpy(out, m_band.data() + (part.begin - m_bandBytes.begin), static_cast<std::size_t>(part.size()));
    m_readUpTo = bytes.begin = part.end;
    out += part.size();
  }
}

void ChunkReader::copyBoxes(Range bytes, std::byte* out) {
  const Shape& sizes = m_view.sizes();
  const bool isScan = m_readUpTo >= 0 || m_expected.end > bytes.end;
  m_piecesOnDisk = 0;
  while (!bytes.empty()) {
    const Shape corner = unravel(bytes.begin, sizes);
    const Shape extent = largestBox(corner, sizes, bytes.size());
    ChunkView::Box box;
    for (std::size_t i = 0; i < sizes.size(); ++i) box.push_back({corner[i], corner[i] + extent[i]});
    const std::int64_t count = elementCount(extent);
    bytes.begin += count;
    copyBox(m_view.within(box), out, bytes.begin < m_slab.end && (isScan || !bytes.empty()));
    out += count;
  }
}

void ChunkReader::copyBox(const ChunkView& box, std::byte* out, bool comesBack) {
  constexpr std::size_t kMostWaiting = 4096;
  const ChunkGrid& grid = box.source().array().grid;
  Layout target;
  target.appendContiguous(box.sizes(), 1);
  ChunkView::Box part;
  for (std::size_t i = 0; i < box.sizes().size(); ++i) part.push_back(box.segmentAt(i, 0));
  std::vector<Piece> waiting;
  for (bool isLast = false; !isLast;) {
    Piece piece{box.within(part), {}, out, {}};
    piece.cell = piece.view.cell();
    for (std::size_t i = 0; i < part.size(); ++i) {
      piece.out += target.axes[i].offsetOf(part[i].begin);
      if (part[i].size() > 1) piece.outAxes.push_back({part[i].size(), target.axes[i].byteStride});
    }
    if (const auto* held = m_held.find(grid.numberOf(piece.cell))) {
      copyPiece(piece, *held);
    } else {
      waiting.push_back(std::move(piece));
    }
    isLast = true;
    for (std::size_t i = part.size(); isLast && i-- > 0;) {
      isLast = part[i].end == box.sizes()[i];
      part[i] = box.segmentAt(i, isLast ? 0 : part[i].end);
    }
    if (isLast || waiting.size() == kMostWaiting) fetchAndCopy(waiting, comesBack);
  }
}

void ChunkReader::fetchAndCopy(std::vector<Piece>& pieces, bool comesBack) {
  const ChunkedArray& array = m_view.source().array();
  const auto take = [&](std::size_t i) {
    m_job.checkpoint();
    const std::int64_t number = array.grid.numberOf(pieces[i].cell);
    const std::optional<Tensor> chunk = fetch(pieces[i].cell, number);
    copyPiece(pieces[i], chunk);
    m_held.hold(number, chunk, comesBack);
  };
  if (array.cost == ChunkCost::InOrder) {
    std::ranges::sort(pieces, [&](const Piece& a, const Piece& b) {
      const auto differs = std::ranges::find_if(array.order, [&](std::size_t i) { return a.cell[i] != b.cell[i]; });
      return differs != array.order.end() && a.cell[*differs] < b.cell[*differs];
    });
    for (std::size_t i = 0; i < pieces.size(); ++i) take(i);
  } else if (!pieces.empty()) {
    parallelFor(pieces.size(), take);
  }
  pieces.clear();
}

std::optional<Tensor> ChunkReader::fetch(const Shape& cell, std::int64_t number) {
  const ChunkedSource& source = m_view.source();
  const CacheKey<Tensor> key(fmt::format("{} {}", source.id(), number));
  if (const auto recent = recentChunks().find(key)) return *recent;
  std::optional<Tensor> chunk = m_fetcher->fetch(cell);
  if (!chunk) return chunk;
  // A long scan would only push out what is being looked at, and so would one chunk that fills the cache.
  const std::int64_t byteSize = chunk->source()->memory() != nullptr ? chunk->source()->byteSize() : 0;
  const bool isLongScan = !m_expected.empty() && source.byteSize() > kRecentChunkBytes / 4;
  if (byteSize == 0 || (!isLongScan && byteSize < kRecentChunkBytes))
    recentChunks().store(key, std::make_shared<const Tensor>(*chunk), byteSize + kKiB);
  return chunk;
}

void ChunkReader::copyPiece(const Piece& piece, const std::optional<Tensor>& chunk) {
  if (!chunk) {
    constexpr std::byte kZero{0};
    Axes everywhere = piece.outAxes;
    for (Axis& axis : everywhere) axis.byteStride = 0;
    return copyStrided(piece.out, piece.outAxes, &kZero, everywhere, 1);
  }
  Layout stored = piece.view.layoutIn(*chunk);
  if (const std::byte* memory = chunk->source()->memory())
    return copyStrided(piece.out, piece.outAxes, memory + stored.byteOffset, stored.axes, 1);
  ++m_piecesOnDisk;
  copyFromDisk(chunk->withLayout(std::move(stored)), piece.out, piece.outAxes);
}

}  // namespace tdscope
