#include "core/tensor/chunks/tiles.h"

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/tensor/chunks/chunked_source.h"
#include "core/tensor/reading/storage_order.h"
#include "core/tensor/reshape.h"

namespace tdscope {
namespace {

Tensor openTile(const Tile& tile, DType dtype) {
  Tensor values = tile.open();
  if (values.dtype() == dtype && values.shape() == tile.shape) return values;
  throw Error(ErrorKind::Format,
              fmt::format("the part at {} should be {} {}, but is {} {}", formatShape(tile.corner), dtypeName(dtype),
                          formatShape(tile.shape), dtypeName(values.dtype()), formatShape(values.shape())),
              values.storage().file);
}

/// Cuts wherever any tile begins or ends, so that each cell lies in one tile or in none.
ChunkGrid gridOfTiles(const Shape& shape, const std::vector<Tile>& tiles) {
  std::vector<std::vector<std::int64_t>> starts(shape.size(), {0});
  for (const Tile& tile : tiles) {
    bool fits = tile.corner.size() == shape.size() && tile.shape.size() == shape.size();
    for (std::size_t i = 0; fits && i < shape.size(); ++i) {
      fits = tile.corner[i] >= 0 && tile.corner[i] <= shape[i] - tile.shape[i];
      if (fits) starts[i].insert(starts[i].end(), {tile.corner[i], (tile.corner[i] + tile.shape[i]) % shape[i]});
    }
    if (!fits) {
      throw Error(ErrorKind::Format,
                  fmt::format("a part of shape {} at {} lies outside the shape {}", formatShape(tile.shape),
                              formatShape(tile.corner), formatShape(shape)));
    }
  }
  for (auto& along : starts) {
    std::ranges::sort(along);
    along.erase(std::unique(along.begin(), along.end()), along.end());
  }
  return ChunkGrid::cutAt(shape, std::move(starts));
}

class TileStore final : public ChunkStore {
 public:
  TileStore(ChunkGrid grid, DType dtype, std::vector<Tile> tiles, std::optional<std::string> fill)
      : m_grid(std::move(grid)), m_dtype(dtype), m_tiles(std::move(tiles)), m_fill(std::move(fill)) {
    countCells(elementCount(m_grid.counts()));
    m_tileOfCell.resize(static_cast<std::size_t>(m_cellsCounted));
    for (const Tile& tile : m_tiles) cover(tile);
    const auto gap = std::ranges::find(m_tileOfCell, nullptr);
    if (gap == m_tileOfCell.end() || m_fill) return;
    throw Error(ErrorKind::Format,
                "no shard holds its values at " +
                    formatShape(m_grid.cornerOf(unravel(gap - m_tileOfCell.begin(), m_grid.counts()))));
  }

  [[nodiscard]] std::unique_ptr<ChunkFetcher> fetcher() const override { return directFetcher(*this); }

  [[nodiscard]] std::optional<Tensor> fetch(const Shape& cell) const {
    const Tile* tile = m_tileOfCell[static_cast<std::size_t>(m_grid.numberOf(cell))];
    if (tile == nullptr) return filledChunk(m_fill.value_or(""), m_grid.extentOf(cell));
    Shape corner = m_grid.cornerOf(cell);
    for (std::size_t i = 0; i < corner.size(); ++i) corner[i] -= tile->corner[i];
    return chunkOf(boxOf(openTile(*tile, m_dtype), corner, m_grid.extentOf(cell)));
  }

 private:
  void countCells(std::int64_t more) {
    constexpr std::int64_t kMostCells = 20'000'000;
    m_cellsCounted += more;
    if (m_cellsCounted > kMostCells)
      throw Error(ErrorKind::Refused, "its parts cut it past the limit of " + formatCount(kMostCells) + " pieces");
  }

  void cover(const Tile& tile) {
    Shape first;
    Shape counts;
    for (std::size_t i = 0; i < m_grid.rank(); ++i) {
      first.push_back(m_grid.cellAlong(i, tile.corner[i]));
      counts.push_back(m_grid.cellAlong(i, tile.corner[i] + tile.shape[i] - 1) - first[i] + 1);
    }
    countCells(elementCount(counts));
    for (std::int64_t number = elementCount(counts); number-- > 0;) {
      Shape cell = unravel(number, counts);
      for (std::size_t i = 0; i < cell.size(); ++i) cell[i] += first[i];
      m_tileOfCell[static_cast<std::size_t>(m_grid.numberOf(cell))] = &tile;
    }
  }

  ChunkGrid m_grid;
  DType m_dtype;
  std::vector<Tile> m_tiles;
  std::optional<std::string> m_fill;
  std::vector<const Tile*> m_tileOfCell;
  std::int64_t m_cellsCounted = 0;
};

class StreamPieces final : public ChunkStore {
 public:
  StreamPieces(ChunkGrid grid, Tensor tensor) : m_grid(std::move(grid)), m_tensor(std::move(tensor)) {}

  [[nodiscard]] std::unique_ptr<ChunkFetcher> fetcher() const override { return directFetcher(*this); }

  [[nodiscard]] std::optional<Tensor> fetch(const Shape& cell) const {
    const Tensor piece = boxOf(m_tensor, m_grid.cornerOf(cell), m_grid.extentOf(cell));
    const auto buffer = std::make_shared<ChunkBuffer>(piece.bounds().size());
    const auto lease = piece.source()->lease();
    lease->read(piece.bounds().begin, buffer->bytes());
    lease->verify();
    return chunkOf(buffer, {0, piece.layout().axes}, itemBytes(piece.dtype()));
  }

 private:
  ChunkGrid m_grid;
  Tensor m_tensor;
};

}  // namespace

Tensor boxOf(const Tensor& tensor, const Shape& corner, const Shape& extent) {
  Index box;
  for (std::size_t i = 0; i < corner.size(); ++i) box.emplace_back(Slice{corner[i], corner[i] + extent[i]});
  return tensor[box];
}

Tensor joinedTiles(DType dtype, const Shape& shape, std::vector<Tile> tiles, std::optional<std::string> fill,
                   std::string note) {
  if (elementCount(shape) == 0) return Tensor::copyOf({}, dtype, shape);
  std::erase_if(tiles, [](const Tile& tile) { return elementCount(tile.shape) == 0; });
  ChunkGrid grid = gridOfTiles(shape, tiles);
  if (tiles.size() == 1 && tiles.front().shape == shape) return openTile(tiles.front(), dtype);
  auto store = std::make_shared<TileStore>(grid, dtype, std::move(tiles), std::move(fill));
  return {std::make_shared<ChunkedSource>(
              ChunkedArray{std::move(grid), itemBytes(dtype), std::move(store), std::move(note), ChunkCost::Plain}),
          dtype, shape};
}

Tensor chunkedIfTransposed(const Tensor& tensor) {
  constexpr std::int64_t kPieceBytes = 16 * kMiB;
  const std::vector<std::size_t> order = storageOrder(tensor);
  if (!tensor.source()->prefersOrder() || tensor.byteSize() <= kPieceBytes || std::ranges::is_sorted(order) ||
      !permuted(tensor, order).isContiguous())
    return tensor;
  Shape piece(tensor.rank());
  std::int64_t room = kPieceBytes / itemBytes(tensor.dtype());
  for (std::size_t i = order.size(); i-- > 0; room /= piece[order[i]])
    piece[order[i]] = std::min(tensor.size(order[i]), room);
  const ChunkGrid grid(tensor.shape(), piece);
  return {std::make_shared<ChunkedSource>(ChunkedArray{grid, itemBytes(tensor.dtype()),
                                                       std::make_shared<StreamPieces>(grid, tensor),
                                                       tensor.storage().note, ChunkCost::InOrder, order}),
          tensor.dtype(), tensor.shape()};
}

}  // namespace tdscope
