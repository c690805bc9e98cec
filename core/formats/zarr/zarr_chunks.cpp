#include "core/formats/zarr/zarr_chunks.h"

#include <boost/endian/conversion.hpp>
#include <fmt/format.h>

#include <charconv>

#include "core/base/budget_cache.h"
#include "core/base/text.h"
#include "core/formats/arrays/elements.h"
#include "core/formats/metadata.h"
#include "core/io/byte_cursor.h"
#include "core/tensor/chunks/chunked_source.h"
#include "core/tensor/sources/source_views.h"

namespace tdscope {
namespace {

struct Shard {
  SourcePtr bytes;
  std::string index;  ///< An offset and a length for each part.
};

/// Never destroyed, since a job may outlive main.
BudgetCache& recentShards() {
  static auto* cache = new BudgetCache(128 * kMiB);
  return *cache;
}

/// How many of the boxes of `parts` lie along each of a shard's dimensions, in the order in which they are stored.
Shape partCounts(const ZarrLevel& shard, const ZarrLevel& parts) {
  Shape counts;
  for (const std::size_t dimension : shard.order) counts.push_back(shard.shape[dimension] / parts.shape[dimension]);
  return counts;
}

class ZarrStore final : public ChunkStore {
 public:
  ZarrStore(std::shared_ptr<const FileTree> tree, std::string folder, ZarrArray array)
      : m_tree(std::move(tree)),
        m_folder(std::move(folder)),
        m_array(std::move(array)),
        m_files(m_array.shape, m_array.levels.front().shape),
        m_grid(m_array.shape, m_array.levels.back().shape),
        m_layout(m_array.chunkLayout()) {}
  ZarrStore(const ZarrStore&) = delete;
  ZarrStore& operator=(const ZarrStore&) = delete;
  ~ZarrStore() override { recentShards().forget(CacheKey<Shard>(m_cachePrefix)); }

  [[nodiscard]] const ZarrArray& array() const { return m_array; }
  [[nodiscard]] const ChunkGrid& grid() const { return m_grid; }
  [[nodiscard]] std::unique_ptr<ChunkFetcher> fetcher() const override { return directFetcher(*this); }

  void verify() const override {
    if (!m_tree->has(joinPath(m_folder, kZarrMetadataFile)) && !m_tree->has(joinPath(m_folder, ".zarray")))
      throw Error(ErrorKind::Io, "was deleted after it was opened; reload the dataset", m_tree->describe(m_folder));
  }

  [[nodiscard]] std::string labelOf(const Shape& cell) const { return m_tree->describe(pathOf(m_grid.cornerOf(cell))); }

  /// A chunk as it is stored; null if it never was.
  [[nodiscard]] SourcePtr encoded(const Shape& cell) const {
    try {
      return boxAt(m_grid.cornerOf(cell), m_array.levels.size() - 1);
    } catch (const Error& error) {
      throw error.inFile(labelOf(cell));
    }
  }

  [[nodiscard]] std::optional<Tensor> fetch(const Shape& cell) const {
    const ZarrLevel& level = m_array.levels.back();
    const std::int64_t itemSize = m_array.type.byteSize;
    const SourcePtr stored = encoded(cell);
    if (!stored) return filledChunk(m_array.fill, level.shape);
    return chunkOf(decodeChunk(stored, level.codecs, checkedByteSize(level.shape, itemSize), labelOf(cell)), m_layout,
                   itemSize);
  }

  /// All chunks of a shard count if its file exists, since reading each index would take as long as a scan.
  [[nodiscard]] std::optional<std::vector<std::int64_t>> listStoredCells() const override {
    constexpr std::int64_t kMostListed = 50'000'000;
    if (m_array.fill.find_first_not_of('\0') != std::string::npos) return std::nullopt;
    if (m_tree->mayHaveLost(m_folder)) return std::nullopt;
    verify();
    std::vector<Shape> files;
    listFiles("", files);
    if (std::ssize(files) == elementCount(m_files.counts())) return std::nullopt;
    std::vector<std::int64_t> cells;
    for (const Shape& file : files) {
      const ChunkGrid parts(m_files.extentOf(file), m_array.levels.back().shape);
      const Shape corner = m_files.cornerOf(file);
      if (elementCount(parts.counts()) > kMostListed - std::ssize(cells)) return std::nullopt;
      for (std::int64_t number = elementCount(parts.counts()); number-- > 0;) {
        Shape cell = unravel(number, parts.counts());
        for (std::size_t i = 0; i < cell.size(); ++i) cell[i] += m_grid.cellAlong(i, corner[i]);
        cells.push_back(m_grid.numberOf(cell));
      }
    }
    return cells;
  }

 private:
  [[nodiscard]] std::string pathOf(const Shape& position) const {
    Shape cell;
    for (std::size_t i = 0; i < position.size(); ++i) cell.push_back(m_files.cellAlong(i, position[i]));
    return joinPath(m_folder, m_array.keyOf(cell));
  }

  /// The stored bytes of the box of that level around a position.
  [[nodiscard]] SourcePtr boxAt(const Shape& position, std::size_t level) const {
    if (level == 0) {
      const std::string path = pathOf(position);
      if (m_tree->status(path)) return m_tree->open(path);
      // A missing chunk reads as the fill value, so whatever else makes a file seem missing must not pass for that.
      if (m_tree->mayHaveLost(path)) return m_tree->open(path);
      verify();
      return nullptr;
    }
    const ZarrLevel& outer = m_array.levels[level - 1];
    const auto shard = shardAt(position, level - 1);
    if (!shard) return nullptr;
    std::size_t part = 0;
    for (const std::size_t i : outer.order) {
      const std::int64_t size = m_array.levels[level].shape[i];
      part = part * static_cast<std::size_t>(outer.shape[i] / size) +
             static_cast<std::size_t>(position[i] % outer.shape[i] / size);
    }
    ByteCursor entry(std::string_view(shard->index).substr(part * kIndexEntryBytes), "a shard's index");
    const auto next = [&] {
      const auto number = entry.number<std::int64_t>();
      return outer.indexIsBigEndian ? boost::endian::endian_reverse(number) : number;
    };
    const std::int64_t offset = next();
    const std::int64_t length = next();
    return offset == -1 && length == -1 ? nullptr : sliceSource(shard->bytes, offset, length);
  }

  [[nodiscard]] std::shared_ptr<const Shard> shardAt(const Shape& position, std::size_t place) const {
    const ZarrLevel& level = m_array.levels[place];
    std::string name = m_cachePrefix + std::to_string(place);
    for (std::size_t i = 0; i < position.size(); ++i) name += fmt::format(" {}", position[i] / level.shape[i]);
    const CacheKey<Shard> key(name);
    if (auto recent = recentShards().find(key)) return recent;
    const SourcePtr stored = boxAt(position, place);
    if (!stored) return nullptr;
    const SourcePtr bytes = decodeUpTo(stored, level.codecs, kMaxChunkBytes, {});
    const std::vector<ChunkCodec> checksums(level.indexChecksums, ChunkChecksum::Crc32c);
    const std::int64_t indexBytes = checkedByteSize(partCounts(level, m_array.levels[place + 1]), kIndexEntryBytes);
    const std::int64_t storedBytes = indexBytes + 4 * std::ssize(checksums);
    if (storedBytes > bytes->byteSize()) throw Error(ErrorKind::Format, "is too short to hold its index");
    if (indexBytes > kMaxMetadataBytes)
      throw Error(ErrorKind::Refused, "its index is past the limit of " + formatBytes(kMaxMetadataBytes));
    const SourcePtr index =
        sliceSource(bytes, level.indexComesFirst ? 0 : bytes->byteSize() - storedBytes, storedBytes);
    auto shard = std::make_shared<const Shard>(
        Shard{bytes, readBytes(decodeChunk(index, checksums, indexBytes, {}), 0, indexBytes)});
    recentShards().store(key, shard, indexBytes + (level.codecs.empty() ? kKiB : bytes->byteSize()));
    return shard;
  }

  /// Adds the cells of the files whose keys start with `above`.
  void listFiles(const std::string& above, std::vector<Shape>& files) const {
    const std::size_t rank = m_files.rank();
    for (const std::string& name : m_tree->list(joinPath(m_folder, above))) {
      const std::string key = joinPath(above, name);
      Shape cell;
      for (const std::string_view part : split(key, m_array.separator)) {
        std::int64_t number = 0;
        if (rank > 0 && std::from_chars(part.data(), part.data() + part.size(), number).ec == std::errc())
          cell.push_back(number);
      }
      const auto isInside = [](std::int64_t number, std::int64_t count) { return number >= 0 && number < count; };
      if (cell.size() > rank || !std::equal(cell.begin(), cell.end(), m_files.counts().begin(), isInside) ||
          m_array.keyOf(cell) != key)
        continue;
      if (cell.size() == rank) {
        files.push_back(cell);
      } else if (m_array.separator == '/') {
        listFiles(key, files);
      }
    }
  }

  static constexpr std::int64_t kIndexEntryBytes = 16;

  std::shared_ptr<const FileTree> m_tree;
  std::string m_folder;
  ZarrArray m_array;
  ChunkGrid m_files;
  ChunkGrid m_grid;
  Layout m_layout;
  std::string m_cachePrefix = fmt::format("{} ", fmt::ptr(this));
};

/// A chunk of strings is their count, and then each after its length.
std::vector<std::string_view> stringsIn(std::string_view chunk, std::int64_t count) {
  ByteCursor cursor(chunk, "a chunk of strings");
  if (cursor.number<std::uint32_t>() != count)
    throw Error(ErrorKind::Format, "holds another number of strings than its shape needs");
  std::vector<std::string_view> strings;
  while (std::ssize(strings) < count) strings.push_back(cursor.take(cursor.number<std::uint32_t>()));
  return strings;
}

Node readZarrStrings(const ZarrStore& store, const Job& job) {
  const ZarrArray& array = store.array();
  const ZarrLevel& level = array.levels.back();
  const auto tooMany = [] { return Error(ErrorKind::Unsupported, "its strings are " + pastStringsLimit()); };
  const std::int64_t count = elementCount(array.shape);
  if (count > kMostStrings || count * std::ssize(array.fill) > kMostStringBytes) throw tooMany();
  std::vector<std::string> strings(static_cast<std::size_t>(count), array.fill);
  const Layout places = Layout::contiguous(array.shape, 1);
  std::int64_t room = kMostStringBytes;
  for (std::int64_t number = 0; number < elementCount(store.grid().counts()); ++number) {
    job.checkpoint();
    const Shape cell = unravel(number, store.grid().counts());
    const SourcePtr stored = store.encoded(cell);
    if (!stored) continue;
    const SourcePtr decoded = decodeUpTo(stored, level.codecs, kMaxChunkBytes / 4, store.labelOf(cell));
    room -= decoded->byteSize();
    if (room < 0) throw tooMany();
    Layout from = array.chunkLayout();
    Layout to = places;
    const Shape corner = store.grid().cornerOf(cell);
    for (std::size_t i = 0; i < corner.size(); ++i) {
      from.axes[i].size = to.axes[i].size = store.grid().extentOf(cell)[i];
      to.byteOffset += to.axes[i].offsetOf(corner[i]);
    }
    try {
      const std::string bytes = readBytes(decoded, 0, decoded->byteSize());
      const std::vector<std::string_view> items = stringsIn(bytes, elementCount(level.shape));
      for (std::int64_t i = 0; i < to.elementCount(); ++i)
        strings[static_cast<std::size_t>(to.offsetOf(i))] = items[static_cast<std::size_t>(from.offsetOf(i))];
    } catch (const Error& error) {
      throw error.inFile(store.labelOf(cell));
    }
  }
  return nodeOfStrings(std::move(strings), array.shape);
}

}  // namespace

Node readZarrValues(std::shared_ptr<const FileTree> tree, std::string folder, ZarrArray array, const Job& job) {
  const auto store = std::make_shared<const ZarrStore>(std::move(tree), std::move(folder), std::move(array));
  const ZarrArray& own = store->array();
  if (own.type.kind == ElementType::Kind::Object) return readZarrStrings(*store, job);
  const ZarrLevel& level = own.levels.back();
  std::string note = level.codecs.empty() ? "stored in several Zarr chunks" : "encoded in Zarr chunks";
  if (level.codecs.empty() && elementCount(store->grid().counts()) == 1) {
    const Shape cell(own.shape.size());
    if (const SourcePtr stored = store->encoded(cell)) {
      Layout layout = own.chunkLayout();
      for (std::size_t i = 0; i < cell.size(); ++i) layout.axes[i].size = own.shape[i];
      return nodeOfElements(
          decodeChunk(stored, {}, checkedByteSize(level.shape, own.type.byteSize), store->labelOf(cell)),
          std::move(layout), own.type);
    }
    note = "it has no chunk, so all of it is the fill value";
  }
  const ChunkedArray chunks{store->grid(),
                            own.type.byteSize,
                            store,
                            std::move(note),
                            level.codecs.empty() ? ChunkCost::Plain : ChunkCost::Decoded,
                            level.order};
  return nodeOfArray(std::make_shared<ChunkedSource>(chunks), own.shape, false, own.type);
}

}  // namespace tdscope
