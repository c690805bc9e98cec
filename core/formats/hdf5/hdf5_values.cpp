#include "core/formats/hdf5/hdf5_values.h"

#include <cstring>

#include "core/base/text.h"
#include "core/formats/arrays/elements.h"
#include "core/formats/arrays/ragged.h"
#include "core/formats/hdf5/hdf5_chunks.h"
#include "core/formats/hdf5/hdf5_types.h"
#include "core/formats/metadata.h"
#include "core/io/file_tree.h"
#include "core/tensor/chunks/chunked_source.h"
#include "core/tensor/sources/source_views.h"

namespace tdscope {
namespace {

/// Some rows as the library has read them.
class Sequences {
 public:
  Sequences(Hdf5Session& session, Range rows) : m_rows(static_cast<std::size_t>(rows.size())) {
    std::memcpy(m_rows.data(), session.readRange(rows, sizeof(hvl_t)).data(), m_rows.size() * sizeof(hvl_t));
  }
  Sequences(const Sequences&) = delete;
  Sequences& operator=(const Sequences&) = delete;
  ~Sequences() {
    for (const hvl_t& row : m_rows) H5free_memory(row.p);
  }

  [[nodiscard]] std::span<const hvl_t> rows() const { return m_rows; }

 private:
  std::vector<hvl_t> m_rows;
};

/// The numbers of all rows as one dimension, whose chunks are runs of whole rows.
class SequenceStore final : public ChunkStore {
 public:
  SequenceStore(Hdf5Column column, std::int64_t itemSize, std::vector<std::int64_t> lengths)
      : m_column(std::move(column)), m_itemSize(itemSize), m_lengths(std::move(lengths)) {
    constexpr std::int64_t kRunBytes = 128 * kKiB;
    for (std::size_t row = 0; row < m_lengths.size(); m_count += m_lengths[row++]) {
      if (m_lengths[row] == 0 || (!m_starts.empty() && (m_count - m_starts.back()) * itemSize < kRunBytes)) continue;
      m_starts.push_back(m_count);
      m_firstRows.push_back(static_cast<std::int64_t>(row));
    }
    m_firstRows.push_back(std::ssize(m_lengths));
  }

  [[nodiscard]] ChunkGrid grid() const { return ChunkGrid::cutAt({m_count}, {m_starts}); }
  [[nodiscard]] std::unique_ptr<ChunkFetcher> fetcher() const override { return std::make_unique<Fetcher>(*this); }
  void verify() const override { m_column.place.file->verify(); }

 private:
  class Fetcher final : public ChunkFetcher {
   public:
    explicit Fetcher(const SequenceStore& store) : m_store(store), m_session(store.m_column) {}

    [[nodiscard]] std::optional<Tensor> fetch(const Shape& cell) override {
      return m_session.verified([&] { return m_store.readRun(m_session, static_cast<std::size_t>(cell[0])); });
    }

   private:
    const SequenceStore& m_store;
    Hdf5Session m_session;
  };

  [[nodiscard]] Tensor readRun(Hdf5Session& session, std::size_t run) const {
    const auto lock = lockHdf5();
    const Sequences read(session, {m_firstRows[run], m_firstRows[run + 1]});
    if (!std::ranges::equal(
            read.rows(), std::span(m_lengths).subspan(static_cast<std::size_t>(m_firstRows[run]), read.rows().size()),
            [](const hvl_t& row, std::int64_t length) { return std::cmp_equal(row.len, length); }))
      throw Error(ErrorKind::Io, "was rewritten after the dataset was opened; reload the dataset");
    const std::int64_t count = (run + 1 < m_starts.size() ? m_starts[run + 1] : m_count) - m_starts[run];
    const auto buffer = std::make_shared<ChunkBuffer>(count * m_itemSize);
    std::byte* out = buffer->bytes().data();
    for (const hvl_t& row : read.rows())
      out = std::copy_n(static_cast<const std::byte*>(row.p), row.len * static_cast<std::size_t>(m_itemSize), out);
    return chunkOf(buffer, Layout::contiguous({count}, m_itemSize), m_itemSize);
  }

  Hdf5Column m_column;
  std::int64_t m_itemSize;
  std::vector<std::int64_t> m_lengths;
  std::int64_t m_count = 0;
  std::vector<std::int64_t> m_starts;
  std::vector<std::int64_t> m_firstRows;
};

/// A sequence is stored as its length and the place of its items in a heap. Where those can be reached, the items need
/// not be read.
std::vector<std::int64_t> lengthsOfSequences(const Hdf5Column& column, hid_t dataset, const Job& job) {
  constexpr std::int64_t kStoredBytes = 16;
  const std::int64_t count = elementCount(column.shape);
  if (count > kMaxMetadataBytes / std::int64_t{sizeof(std::int64_t)})
    throw Error(ErrorKind::Refused, "the lengths of its rows are past the limit of " + formatBytes(kMaxMetadataBytes));
  const Hdf5Handle file(H5Iget_file_id(dataset), "find a file");
  std::size_t addressBytes = 0;
  checkHdf5(H5Pget_sizes(Hdf5Handle(H5Fget_create_plist(file), "read a layout"), &addressBytes, nullptr),
            "read a layout");
  std::vector<std::int64_t> lengths;
  if (column.fields.empty() && addressBytes == sizeof(std::uint64_t) && isReadAsStored(dataset)) {
    const Tensor stored(hdf5Elements(column, dataset, kStoredBytes), DType::UInt32,
                        Layout{0, {Axis{count, kStoredBytes, nullptr}}});
    return readIntegers(stored);
  }
  constexpr std::int64_t kRowsAtOnce = 256;
  Hdf5Session session(column);
  for (std::int64_t first = 0; first < count; first += kRowsAtOnce) {
    job.checkpoint();
    const Sequences read(session, {first, std::min(first + kRowsAtOnce, count)});
    for (const hvl_t& row : read.rows()) lengths.push_back(static_cast<std::int64_t>(row.len));
  }
  return lengths;
}

Node readSequences(const Hdf5Column& column, hid_t dataset, const ElementType& item, const Job& job) {
  std::vector<std::int64_t> lengths = lengthsOfSequences(column, dataset, job);
  const auto store = std::make_shared<SequenceStore>(column, item.byteSize, lengths);
  const ChunkGrid grid = store->grid();
  const SourcePtr bytes =
      std::make_shared<ChunkedSource>(ChunkedArray{grid, item.byteSize, store, "rows of any length, in HDF5's heap"});
  const Tensor values(item.isBigEndian ? byteSwapped(bytes, item.dtype) : bytes, item.dtype, grid.shape());
  if (column.shape.empty()) return values;
  const Node rows = Jagged(values, 1, std::move(lengths));
  return column.shape.size() == 1 ? rows : rows.withAttributes(attributesFrom({{"shape", column.shape}}));
}

Node readAsValue(const Hdf5Column& column, hid_t type, const Job& job) {
  constexpr std::int64_t kItemsAtOnce = 4096;
  const std::int64_t count = elementCount(column.shape);
  Hdf5Session session(column);
  Json::Array items;
  std::int64_t byteSize = 0;
  for (std::int64_t first = 0; first < count; first += kItemsAtOnce) {
    job.checkpoint();
    if (count > kMostStrings || byteSize > kMostStringBytes) {
      throw Error(ErrorKind::Unsupported, "its strings are " + pastStringsLimit());
    }
    const Range positions{first, std::min(first + kItemsAtOnce, count)};
    byteSize += takeHdf5Items(type, session.readRange(positions, static_cast<std::int64_t>(H5Tget_size(type))), items);
  }
  return Value(nestedItems(std::move(items), column.shape));
}

}  // namespace

Node readHdf5Column(const Hdf5Column& column, hid_t dataset, const Job& job) {
  const Hdf5Handle type = column.typeIn(dataset);
  const ElementType element = elementTypeOf(type);
  if (!element.holdsObjects())
    return nodeOfArray(hdf5Elements(column, dataset, element.wholeByteSize()), column.shape, false, element);
  if (H5Tget_class(type) == H5T_VLEN) {
    const ElementType item = elementTypeOf(Hdf5Handle(H5Tget_super(type), "read a type"));
    if (item.kind == ElementType::Kind::Number && item.shape.empty()) return readSequences(column, dataset, item, job);
  }
  if (H5Tget_class(type) != H5T_COMPOUND) return readAsValue(column, type, job);
  TensorDict dict(DictTraits{column.shape});
  for (const ElementField& field : element.fields) {
    Hdf5Column inner = column;
    inner.fields.push_back(field.name);
    const Node node = readOrDamaged(column.place.file->label, [&] { return readHdf5Column(inner, dataset, job); });
    dict.adopt(field.name, withRows(node, column.shape));
  }
  return dict;
}

}  // namespace tdscope
