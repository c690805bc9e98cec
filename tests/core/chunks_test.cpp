#include <atomic>

#include "core/analysis/sample_values.h"
#include "core/analysis/statistics.h"
#include "core/expression/computed.h"
#include "core/tensor/chunks/chunked_source.h"
#include "core/tensor/chunks/tiles.h"
#include "core/tensor/copy.h"
#include "core/tensor/reading/storage_order.h"
#include "core/tensor/reshape.h"
#include "core/tensor/sources/derived.h"
#include "core/tensor/transfer.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

/// Makes each chunk by a function of its cell, and counts how often.
class CountingStore final : public ChunkStore {
 public:
  using Make = std::function<std::optional<Tensor>(const Shape& cell)>;

  CountingStore(Make make, std::optional<std::vector<std::int64_t>> stored)
      : m_make(std::move(make)), m_stored(std::move(stored)) {}

  [[nodiscard]] std::unique_ptr<ChunkFetcher> fetcher() const override { return directFetcher(*this); }
  [[nodiscard]] std::optional<std::vector<std::int64_t>> listStoredCells() const override { return m_stored; }
  [[nodiscard]] std::optional<Tensor> fetch(const Shape& cell) const {
    ++m_fetches;
    const auto values = m_make(cell);
    return values ? std::optional(chunkOf(*values)) : std::nullopt;
  }
  [[nodiscard]] std::int64_t takeFetches() const { return m_fetches.exchange(0); }

 private:
  Make m_make;
  std::optional<std::vector<std::int64_t>> m_stored;
  mutable std::atomic<std::int64_t> m_fetches{0};
};

class ChunksTest : public QObject {
  Q_OBJECT

  struct Chunked {
    Tensor values;
    std::shared_ptr<const CountingStore> store;
  };

  static Chunked chunked(const ChunkGrid& grid, DType dtype, CountingStore::Make make,
                         std::optional<std::vector<std::int64_t>> stored = std::nullopt,
                         std::vector<std::size_t> order = {}) {
    auto store = std::make_shared<const CountingStore>(std::move(make), std::move(stored));
    const ChunkedArray array{grid, itemBytes(dtype), store, "", ChunkCost::Decoded, std::move(order)};
    return {Tensor(std::make_shared<ChunkedSource>(array), dtype, grid.shape()), store};
  }

  /// Every element of a chunk is its cell's number.
  static Chunked numberedChunks(const Shape& shape, const Shape& chunk) {
    const ChunkGrid grid(shape, chunk);
    return chunked(grid, DType::UInt8, [grid, chunk](const Shape& cell) {
      const auto buffer = std::make_shared<ChunkBuffer>(elementCount(chunk));
      std::memset(buffer->bytes().data(), static_cast<int>(grid.numberOf(cell)), buffer->bytes().size());
      return Tensor(buffer, DType::UInt8, chunk);
    });
  }

  static Index randomIndex(const Shape& shape, Dice& dice) {
    Index index;
    for (const std::int64_t size : shape) {
      const std::int64_t at = dice.between(0, size - 1);
      switch (dice.between(0, 5)) {
        case 0: index.emplace_back(at); break;
        case 1: index.emplace_back(Slice{at, std::nullopt, dice.between(1, 4)}); break;
        case 2: index.emplace_back(Slice{at, std::nullopt, -dice.between(1, 4)}); break;
        case 3: index.emplace_back(index.empty() ? IndexItem(IndexList{at, 0, at}) : Slice{0, at + 1}); break;
        default: index.emplace_back(Slice{});
      }
    }
    return index;
  }

  static std::vector<std::int16_t> scanned(const Tensor& view) {
    std::vector<std::int16_t> values(static_cast<std::size_t>(view.elementCount()), -1);
    copyToMemory(view, std::as_writable_bytes(std::span(values)), {});
    return values;
  }

 private slots:
  void everyViewReadsAsThatOfThePlainArray() {
    Dice dice(1);
    for (int round = 0; round < 300; ++round) {
      Shape shape;
      Shape chunk;
      std::vector<std::size_t> order;
      for (std::int64_t rank = dice.between(0, 4); rank > 0; --rank) {
        shape.push_back(dice.between(1, 9));
        chunk.push_back(dice.between(1, 6));
        order.insert(order.begin() + dice.between(0, std::ssize(order)), order.size());
      }
      const ChunkGrid grid(shape, chunk);
      const Tensor plain = clone(counting(shape, DType::Int16));
      std::vector<std::int64_t> stored;
      for (std::int64_t number = 0; number < elementCount(grid.counts()); ++number) {
        const Shape cell = unravel(number, grid.counts());
        dice.between(0, 2) > 0 ? stored.push_back(number)
                               : fill(boxOf(plain, grid.cornerOf(cell), grid.extentOf(cell)), 0);
      }
      const auto make = [&](const Shape& cell) -> std::optional<Tensor> {
        if (!std::ranges::binary_search(stored, grid.numberOf(cell))) return std::nullopt;
        return boxOf(plain, grid.cornerOf(cell), grid.extentOf(cell));
      };
      const Tensor whole = chunked(grid, DType::Int16, make, stored, order).values;
      const Index index = randomIndex(shape, dice);
      const std::int64_t first = dice.between(0, elementCount(shape) - 1);
      const std::vector<std::function<Tensor(const Tensor&)>> views{
          [&](const Tensor& all) { return all[index]; }, [&](const Tensor& all) { return permuted(all, order); },
          [&](const Tensor& all) { return broadcastTo(all[index], withLeading(all[index].shape(), 0, {2})); },
          [&](const Tensor& all) {
            return reshaped(all, {all.elementCount()})[{Slice{first, std::nullopt, 1 + round % 5}}];
          },
          [&](const Tensor& all) { return reshaped(all[index], {all[index].elementCount()}); }};
      for (const auto& view : views) {
        std::vector<std::int16_t> wanted = valuesOf<std::int16_t>(view(plain));
        QCOMPARE(scanned(view(whole)), wanted);
        const Range part{dice.between(0, std::ssize(wanted) - 1), std::ssize(wanted)};
        QVERIFY(readRegion(view(whole), part) == readRegion(view(plain), part));
        std::vector<std::int16_t> inChunkOrder = scanned(inAnyOrder(view(whole)));
        std::ranges::sort(inChunkOrder);
        std::ranges::sort(wanted);
        QCOMPARE(inChunkOrder, wanted);
      }
    }
  }

  void aScanDecodesEachChunkOnce_data() {
    QTest::addColumn<int>("rows");
    QTest::addColumn<int>("columns");
    QTest::newRow("rows") << 5000 << 1000;
    QTest::newRow("tiles") << 7001 << 300;
    QTest::newRow("columns that do not fit in memory together") << 70'000 << 50;
  }
  void aScanDecodesEachChunkOnce() {
    QFETCH(int, rows);
    QFETCH(int, columns);
    const Shape shape{70'000, 1000};
    const auto [values, store] = numberedChunks(shape, {rows, columns});
    const ChunkGrid grid(shape, {rows, columns});
    const std::int64_t chunks = elementCount(grid.counts());
    QCOMPARE(toDouble(computeStatistics(values).finite->max), static_cast<double>(chunks - 1));
    QCOMPARE(store->takeFetches(), chunks);

    std::atomic<std::int64_t> wrong = 0;
    BlockReader(values).forEach({}, [&](std::size_t /*part*/, const Block& block) {
      for (std::int64_t i = 0; i < block.count(); i += 997) {
        const Shape at = unravel(block.positions.begin + i, shape);
        wrong += std::to_integer<int>(block.data[0][i]) != grid.numberOf({at[0] / rows, at[1] / columns}) ? 1 : 0;
      }
    });
    QCOMPARE(wrong.load(), 0);
    QCOMPARE(store->takeFetches(), chunks);
  }

  void whatIsComputedFromChunksIsCutBetweenThem() {
    const Tensor values = numberedChunks({70'000, 1000}, {7001, 300}).values;
    for (const Tensor& made : {castLazily(values, DType::Float32), computed(Binary::Greater, values, 3)})
      QCOMPARE(nextChunkBoundary(made, 5), 7001 * 1000);
    QCOMPARE(nextChunkBoundary(values[{Slice{1}, 4}], 1), 7000);
  }

  void aTransposedChunkOnDiskIsReadInLongRuns() {
    struct CountedSource final : Source {
      struct Counting final : Lease {
        explicit Counting(std::atomic<std::int64_t>& own) : bytes(&own) {}
        void read(std::int64_t /*byteOffset*/, std::span<std::byte> out) override {
          *bytes += std::ssize(out);
          std::ranges::fill(out, std::byte{1});
        }
        std::atomic<std::int64_t>* bytes;
      };
      using Source::Source;
      [[nodiscard]] Storage storage() const override { return {.kind = StorageKind::Streamed}; }
      [[nodiscard]] std::unique_ptr<Lease> lease() const override { return std::make_unique<Counting>(bytesRead); }
      mutable std::atomic<std::int64_t> bytesRead{0};
    };
    const auto file = std::make_shared<CountedSource>(400'000);
    const auto make = [&](const Shape&) { return permuted(Tensor(file, DType::Int16, Shape{2, 100'000}), {1, 0}); };
    const Tensor values = chunked({{100'000, 4}, {100'000, 2}}, DType::Int16, make).values;
    QCOMPARE(readAll(values[{Slice{0, 5000}}]).size(), 40'000U);
    QCOMPARE(file->bytesRead.load(), 40'000);
  }

  void aViewCostsOnlyItsOwnChunks() {
    const auto [values, store] = numberedChunks({1'000'000, 1'000'000}, {100, 10'000});
    QCOMPARE(readAll(values[{500}]).size(), 1'000'000U);
    QCOMPARE(store->takeFetches(), 100);
    QCOMPARE(readAll(values[{Slice{1000, 1300}, 7}]).size(), 300U);
    QCOMPARE(store->takeFetches(), 3);
    QCOMPARE(readAll(values[{1001, Slice{0, 10}}]).size(), 10U);
    QCOMPARE(store->takeFetches(), 0);
    QCOMPARE(std::ssize(sampleValues(values, kUsualSampleRuns)), kUsualSampleRuns * kSampleRunLength);
    QVERIFY(store->takeFetches() <= 16);
  }

  void missingChunksAreHoles() {
    const ChunkGrid grid({1'000'000'000, 1000}, {100, 500});
    const auto make = [](const Shape& cell) {
      return cell == Shape{70, 1} ? std::optional(counting({100, 500}, DType::Int32)) : std::nullopt;
    };
    const auto [values, store] = chunked(grid, DType::Int32, make, std::vector<std::int64_t>{141});
    const Statistics stats = computeStatistics(values);
    QCOMPARE(stats.count - stats.zeros, 49'999);
    QCOMPARE(store->takeFetches(), 1);
    QCOMPARE(storedByteSize(values), 100 * 1000 * 4);
  }

  void aCancelledScanStopsBetweenChunks() {
    std::stop_source stop;
    const ChunkGrid grid({1000, 1000}, {1000, 1});
    const auto [values, store] = chunked(grid, DType::Int64, [&](const Shape&) {
      stop.request_stop();
      return counting({1000, 1});
    });
    const Tensor all = values;
    QVERIFY_THROWS_EXCEPTION(Cancelled,
                             BlockReader(all).forEach(Job(stop.get_token()), [](std::size_t, const Block&) {}));
    QVERIFY(store->takeFetches() < 500);
  }

  void tilesMustCoverTheTensorOrHaveAFill() {
    const auto tile = [](const Shape& corner, const Shape& shape) {
      return Tile{corner, shape, [shape] { return counting(shape, DType::UInt8); }};
    };
    const std::vector tiles{tile({0, 0}, {2, 2}), tile({1, 1}, {1, 2})};
    QCOMPARE(realsOf(joinedTiles(DType::UInt8, {2, 3}, tiles, "\x09", "")), (std::vector<double>{0, 1, 9, 2, 0, 1}));
    VERIFY_ERROR(joinedTiles(DType::UInt8, {2, 3}, tiles, std::nullopt, ""), "no shard holds its values at [0, 2]");
    VERIFY_ERROR(joinedTiles(DType::UInt8, {2, 2}, tiles, "", ""), "lies outside");
    VERIFY_ERROR(realsOf(joinedTiles(DType::Int8, {2, 3}, tiles, "", "")), "should be int8");
  }
};

TDSCOPE_TEST(ChunksTest);

}  // namespace tdscope::test

#include "chunks_test.moc"
