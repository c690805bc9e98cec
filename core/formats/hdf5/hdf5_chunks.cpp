#include "core/formats/hdf5/hdf5_chunks.h"

#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "core/formats/hdf5/hdf5_filters.h"
#include "core/formats/hdf5/hdf5_types.h"
#include "core/tensor/chunks/chunked_source.h"
#include "core/tensor/sources/source_views.h"

namespace tdscope {
namespace {

using Hdf5Corner = std::vector<hsize_t>;

/// How a dataset's chunks are to be had.
struct Hdf5Chunking {
  Hdf5Column column;
  std::int64_t itemSize = 0;
  Shape chunkShape;
  std::optional<std::vector<ChunkCodec>> codecs;  ///< Empty where the library has to decode.
  bool isMapped = false;
  bool mayHaveHoles = false;  ///< What was never written is zeros, and the file says what that is.
};

/// Zero for a chunk that was never written, and also if the index is broken.
std::int64_t storedChunkBytes(hid_t dataset, const Hdf5Corner& corner) {
  hsize_t byteSize = 0;
  return H5Dget_chunk_storage_size(dataset, corner.data(), &byteSize) < 0 ? 0 : static_cast<std::int64_t>(byteSize);
}

/// Null unless it lies in the file as that was mapped.
SourcePtr mappedChunk(const Hdf5Chunking& chunking, hid_t dataset, const Hdf5Corner& corner) {
  const SourcePtr& file = chunking.column.place.file->content;
  const std::int64_t byteSize = checkedByteSize(chunking.chunkShape, chunking.itemSize);
  unsigned skipped = 0;
  haddr_t address = HADDR_UNDEF;
  hsize_t storedBytes = 0;
  const bool isThere = H5Dget_chunk_info_by_coord(dataset, corner.data(), &skipped, &address, &storedBytes) >= 0 &&
                       std::cmp_equal(storedBytes, byteSize) &&
                       std::cmp_less_equal(address, file->byteSize() - byteSize);
  return isThere ? sliceSource(file, static_cast<std::int64_t>(address), byteSize) : nullptr;
}

class Hdf5Store final : public ChunkStore {
 public:
  explicit Hdf5Store(Hdf5Chunking chunking)
      : m_chunking(std::move(chunking)), m_grid(m_chunking.column.shape, m_chunking.chunkShape) {}

  [[nodiscard]] const ChunkGrid& grid() const { return m_grid; }
  [[nodiscard]] std::unique_ptr<ChunkFetcher> fetcher() const override { return std::make_unique<Fetcher>(*this); }
  void verify() const override { m_chunking.column.place.file->verify(); }

  [[nodiscard]] std::optional<std::vector<std::int64_t>> listStoredCells() const override {
    // A small dataset is read sooner than its file is opened once more.
    if (!m_chunking.mayHaveHoles || checkedByteSize(m_grid.shape(), m_chunking.itemSize) < kMiB) return std::nullopt;
    Hdf5Session session(m_chunking.column);
    return session.verified([&] { return findStoredCells(session); });
  }

 private:
  class Fetcher final : public ChunkFetcher {
   public:
    explicit Fetcher(const Hdf5Store& store) : m_store(store), m_session(store.m_chunking.column) {}

    [[nodiscard]] std::optional<Tensor> fetch(const Shape& cell) override {
      return m_session.verified([&] {
        auto chunk = m_store.m_chunking.codecs ? fetchStored(cell) : std::nullopt;
        return chunk ? std::move(*chunk) : fetchThroughLibrary(cell);  // which has the fill value, or the reason
      });
    }

   private:
    std::optional<Tensor> fetchStored(const Shape& cell) {
      const Hdf5Chunking& chunking = m_store.m_chunking;
      const Hdf5Corner corner = m_store.cornerOf(cell);
      auto lock = lockHdf5();
      const hid_t dataset = m_session.dataset();
      SourcePtr stored = chunking.isMapped ? mappedChunk(chunking, dataset, corner) : nullptr;
      std::uint32_t skipped = 0;  // a bit for each filter that would have made this chunk longer
      if (!stored) {
        const std::int64_t byteSize = storedChunkBytes(dataset, corner);
        if (byteSize <= 0 || byteSize > kMaxChunkBytes) return std::nullopt;
        const auto buffer = std::make_shared<ChunkBuffer>(byteSize);
        checkHdf5(H5Dread_chunk(dataset, H5P_DEFAULT, corner.data(), &skipped, buffer->bytes().data()), "read a chunk");
        stored = buffer;
      }
      lock.unlock();
      std::vector<ChunkCodec> codecs;
      for (const ChunkCodec& codec : chunking.codecs.value()) {
        if ((skipped & 1U) == 0) codecs.push_back(codec);
        skipped >>= 1U;
      }
      try {
        return chunkOf(decodeChunk(stored, codecs, checkedByteSize(chunking.chunkShape, chunking.itemSize),
                                   chunking.column.place.file->label),
                       Layout::contiguous(chunking.chunkShape, chunking.itemSize), chunking.itemSize);
      } catch (const Error& error) {
        throw Error(error.kind(), "the chunk at " + formatShape(m_store.m_grid.cornerOf(cell)) + ": " + error.cause());
      }
    }

    Tensor fetchThroughLibrary(const Shape& cell) {
      const std::int64_t itemSize = m_store.m_chunking.itemSize;
      const Shape extent = m_store.m_grid.extentOf(cell);
      if (checkedByteSize(extent, itemSize) > kMaxChunkBytes)
        throw Error(ErrorKind::Refused, "a chunk is past the limit of " + formatBytes(kMaxChunkBytes));
      const auto buffer = std::make_shared<ChunkBuffer>(checkedByteSize(extent, itemSize));
      const auto lock = lockHdf5();
      m_session.readBox(m_store.m_grid.cornerOf(cell), extent, buffer->bytes());
      return chunkOf(buffer, Layout::contiguous(extent, itemSize), itemSize);
    }

    const Hdf5Store& m_store;
    Hdf5Session m_session;
  };

  [[nodiscard]] Hdf5Corner cornerOf(const Shape& cell) const {
    const Shape corner = m_grid.cornerOf(cell);
    return {corner.begin(), corner.end()};
  }

  // Before HDF5 1.14 the index cannot be walked. Each stored chunk can be asked for by its number, at the cost of a
  // walk that far, or else each cell by its place. Either way the list counts only if it has as many as the index does.
  [[nodiscard]] std::optional<std::vector<std::int64_t>> findStoredCells(Hdf5Session& session) const {
    constexpr std::int64_t kMostProbes = 4'000'000;
    constexpr std::int64_t kStepsForOneProbe = 30;
    const auto lock = lockHdf5();
    const hid_t dataset = session.dataset();
    const Hdf5Handle space(H5Dget_space(dataset), "read a shape");
    if (H5Pget_layout(Hdf5Handle(H5Dget_create_plist(dataset), "read a layout")) != H5D_CHUNKED)
      return H5Dget_storage_size(dataset) == 0 ? std::optional(std::vector<std::int64_t>()) : std::nullopt;
    const std::int64_t cellCount = elementCount(m_grid.counts());
    hsize_t stored = 0;
    if (H5Dget_num_chunks(dataset, space, &stored) < 0 || stored > kMostProbes ||
        std::cmp_greater_equal(2 * stored, cellCount))
      return std::nullopt;
    const std::int64_t walks = static_cast<std::int64_t>(stored * stored) / kStepsForOneProbe;
    if (std::min(walks, cellCount) > kMostProbes) return std::nullopt;
    std::vector<std::int64_t> cells;
    for (std::int64_t i = 0; i < (walks < cellCount ? static_cast<std::int64_t>(stored) : cellCount); ++i) {
      const auto cell = walks < cellCount ? cellOfStored(dataset, space, i) : unravel(i, m_grid.counts());
      if (cell && storedChunkBytes(dataset, cornerOf(*cell)) > 0) cells.push_back(m_grid.numberOf(*cell));
    }
    std::ranges::sort(cells);
    const bool isWhole = cells.size() == stored && std::ranges::adjacent_find(cells) == cells.end();
    return isWhole ? std::optional(std::move(cells)) : std::nullopt;
  }

  [[nodiscard]] std::optional<Shape> cellOfStored(hid_t dataset, hid_t space, std::int64_t number) const {
    Hdf5Corner corner(m_grid.rank());
    if (H5Dget_chunk_info(dataset, space, static_cast<hsize_t>(number), corner.data(), nullptr, nullptr, nullptr) < 0)
      return std::nullopt;
    Shape cell;
    for (std::size_t i = 0; i < corner.size(); ++i) {
      if (std::cmp_greater_equal(corner[i], m_grid.shape()[i])) return std::nullopt;
      cell.push_back(m_grid.cellAlong(i, static_cast<std::int64_t>(corner[i])));
    }
    return cell;
  }

  Hdf5Chunking m_chunking;
  ChunkGrid m_grid;
};

/// For data that has no chunks of its own: boxes of about 1 MiB that follow each other in C order.
Shape bandsOf(const Shape& shape, std::int64_t itemSize) {
  Shape band(shape.size());
  std::int64_t room = std::max<std::int64_t>(kMiB / itemSize, 1);
  for (std::size_t i = shape.size(); i-- > 0; room /= band[i]) band[i] = std::clamp<std::int64_t>(shape[i], 1, room);
  return band;
}

/// The library finds a chunk's address by a walk through all before it. Some releases get it wrong after a user block,
/// or where an inner dimension can grow.
bool canLocateChunks(hid_t dataset, std::int64_t chunkCount) {
  constexpr std::int64_t kMostChunks = 1024;
  const Hdf5Handle file(H5Iget_file_id(dataset), "find a file");
  hsize_t userBytes = 0;
  checkHdf5(H5Pget_userblock(Hdf5Handle(H5Fget_create_plist(file), "read a layout"), &userBytes), "read a layout");
  std::array<hsize_t, H5S_MAX_RANK> limits{};
  H5Sget_simple_extent_dims(Hdf5Handle(H5Dget_space(dataset), "read a shape"), nullptr, limits.data());
  return chunkCount <= kMostChunks && userBytes == 0 &&
         std::count(limits.begin() + 1, limits.end(), H5S_UNLIMITED) == 0;
}

const char* whyNotMapped(H5D_layout_t layout, bool isFiltered, bool isField) {
  if (isField) return "a field of records that also hold strings or sequences";
  if (layout == H5D_CHUNKED) return isFiltered ? "compressed in HDF5 chunks" : "stored in HDF5 chunks";
  if (layout == H5D_VIRTUAL) return "a virtual dataset, gathered when read";
  return layout == H5D_COMPACT ? "stored inside HDF5 metadata" : "never written, so HDF5 supplies its fill value";
}

}  // namespace

bool isReadAsStored(hid_t dataset) {
  const Hdf5Handle creation(H5Dget_create_plist(dataset), "read a layout");
  const H5D_layout_t layout = H5Pget_layout(creation);
  if (layout == H5D_CHUNKED) return codecsOfFilters(creation).has_value();
  return layout == H5D_CONTIGUOUS && H5Pget_external_count(creation) == 0 && H5Dget_storage_size(dataset) > 0;
}

std::string hdf5FillValue(hid_t dataset) {
  const Hdf5Handle type(H5Dget_type(dataset), "read a type");
  const Hdf5Handle creation(H5Dget_create_plist(dataset), "read a layout");
  std::string fill(H5Tget_size(type), '\0');
  H5D_fill_value_t kind = H5D_FILL_VALUE_UNDEFINED;
  checkHdf5(H5Pfill_value_defined(creation, &kind), "read the fill value");
  if (kind == H5D_FILL_VALUE_USER_DEFINED)
    checkHdf5(H5Pget_fill_value(creation, type, fill.data()), "read the fill value");
  return fill;
}

SourcePtr hdf5Elements(const Hdf5Column& column, hid_t dataset, std::int64_t itemSize) {
  constexpr std::int64_t kLargestElement = 256 * kMiB;
  if (itemSize <= 0 || itemSize > kLargestElement)
    throw Error(ErrorKind::Refused, "one element is past the limit of " + formatBytes(kLargestElement));
  const Hdf5Handle creation(H5Dget_create_plist(dataset), "read a layout");
  const H5D_layout_t layout = H5Pget_layout(creation);
  const std::int64_t byteSize = checkedByteSize(column.shape, itemSize);
  const bool isAsStored = column.fields.empty() && isReadAsStored(dataset);
  if (isAsStored && layout == H5D_CONTIGUOUS)
    return sliceSource(column.place.file->content, static_cast<std::int64_t>(H5Dget_offset(dataset)), byteSize);

  Hdf5Chunking chunking{column, itemSize, bandsOf(column.shape, itemSize)};
  if (layout == H5D_CHUNKED) {
    std::array<hsize_t, H5S_MAX_RANK> sizes{};
    const int rank = H5Pget_chunk(creation, H5S_MAX_RANK, sizes.data());
    checkHdf5(rank, "read a layout");
    chunking.chunkShape.assign(sizes.begin(), sizes.begin() + rank);
  }
  const ChunkGrid grid(column.shape, chunking.chunkShape);
  if (isAsStored) chunking.codecs = codecsOfFilters(creation);
  chunking.isMapped =
      chunking.codecs && chunking.codecs->empty() && canLocateChunks(dataset, elementCount(grid.counts()));
  // One chunk, which overhangs only at its end, is the array in C order.
  if (chunking.isMapped && elementCount(grid.counts()) == 1 &&
      withLeading(column.shape, 1, {}) == withLeading(chunking.chunkShape, 1, {})) {
    if (const SourcePtr whole = mappedChunk(chunking, dataset, Hdf5Corner(grid.rank())))
      return sliceSource(whole, 0, byteSize);
  }
  chunking.mayHaveHoles =
      (layout == H5D_CHUNKED || (layout == H5D_CONTIGUOUS && H5Pget_external_count(creation) == 0)) &&
      !elementTypeOf(Hdf5Handle(H5Dget_type(dataset), "read a type")).holdsObjects() &&
      hdf5FillValue(dataset).find_first_not_of('\0') == std::string::npos;
  const ChunkCost cost = chunking.isMapped ? ChunkCost::Plain : ChunkCost::Decoded;
  return std::make_shared<ChunkedSource>(
      ChunkedArray{grid, itemSize, std::make_shared<Hdf5Store>(std::move(chunking)),
                   whyNotMapped(layout, H5Pget_nfilters(creation) > 0, !column.fields.empty()), cost});
}

}  // namespace tdscope
