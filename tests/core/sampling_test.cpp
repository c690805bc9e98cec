#include <filesystem>
#include <set>

#include "core/dict/walk.h"
#include "core/operations/values.h"
#include "core/sampling/sampler.h"
#include "core/search/top.h"
#include "core/tensor/reshape.h"
#include "core/tensor/sources/derived.h"
#include "tests/support/fixtures.h"
#include "tests/support/made_dataset.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

/// Choosing rows: at random, and by rank.
class SamplingTest : public QObject {
  Q_OBJECT

  using Batch = std::vector<std::vector<std::byte>>;

  template <typename Drawer>
  static Batch drawn(const Drawer& sampler, std::uint64_t number) {
    Batch batch;
    std::vector<std::byte*> fields;
    for (const BatchField& field : sampler.layout().fields)
      fields.push_back(batch.emplace_back(static_cast<std::size_t>(field.byteSize())).data());
    sampler.draw(number, fields, {});
    return batch;
  }

  static std::vector<std::int64_t> rankedRows(const Tensor& values, std::int64_t count, bool lowest = false) {
    std::vector<std::int64_t> rows;
    for (const RankedRow& ranked :
         rankRows(*inMemory({{values.size(0)}, {{"x", values}}}), {"x", count, lowest}, {}).rows)
      rows.push_back(ranked.row.at(0));
    return rows;
  }

 private slots:
  void everyLayoutGivesTheRowsThatIndexingDoes() {
    const Sandbox box;
    TensorDict dict = save({{50}, {{"row", counting({50})}, {"wide", counting({50, 3000})}}}, box / "rows")->dict();
    for (const std::int64_t width : {0, 1, 3, 4, 16, 200})
      dict.set({"bytes" + std::to_string(width)}, counting({50, width}, DType::UInt8));
    dict.set({"transposed"}, permuted(counting({7, 50}), {1, 0}));
    dict.set({"backwards"}, counting({50, 2})[parseIndex("::-1")]);
    dict.set({"computed"}, castLazily(counting({50, 2}), DType::Float32));
    const Sampler sampler(*inMemory(dict), {100, 7});
    const Batch batch = drawn(sampler, 3);
    IndexList rows(100);
    std::memcpy(rows.data(), batch.at(0).data(), batch[0].size());
    QVERIFY(std::set(rows.begin(), rows.end()).size() > 30);
    const std::vector<Leaf> expected = leavesOf(dict[Index{rows}]);
    for (std::size_t i = 0; i < expected.size(); ++i) QVERIFY(batch.at(i) == readAll(expected[i].values));
    QVERIFY(drawn(sampler, 3) == batch);
    QVERIFY(drawn(sampler, 4) != batch);
  }

  void noRowFromPastACutIsGiven() {
    const Sandbox box;
    for (const std::int64_t cut : {0, 8, 4096, 20'000, 32'768, 39'992}) {
      const std::string path = box / std::to_string(cut);
      writeFile(path, std::string(40'000, '\1'));
      const Sampler sampler(*inMemory({{5000}, {{"x", mapFile(path, DType::UInt8, {5000, 8})}}}), {1});
      File::openToChange(path).resize(cut);
      std::string error;
      for (std::uint64_t number = 0; error.empty(); ++number) {
        Batch batch;
        error = errorOf([&] { batch = drawn(sampler, number); });
        QVERIFY(batch.empty() || batch[0] == std::vector(8, std::byte{1}));
      }
      VERIFY_CONTAINS(error, "was truncated");
    }
  }

  void samplingFillsNoHoleInSharedMemory() {
    const Sandbox box("/dev/shm");
    writeSparseFile(box / "x", 64 * kMiB);
    const Sampler sampler(*inMemory({{16384}, {{"x", mapFile(box / "x", DType::UInt8, {16384, 4096})}}}), {64});
    QVERIFY(drawn(sampler, 0).at(0) == std::vector<std::byte>(64 * 4096));
    QCOMPARE(fileStatus(box / "x")->allocatedBytes, 0);
  }

  void aSamplerOfManyLeavesFitsIn256Descriptors() {
    const Sandbox box;
    TensorDict dict(DictTraits{{2}});
    for (int i = 0; i < 300; ++i) dict.set({std::to_string(i)}, counting({2}));
    const DatasetPtr many = save(dict, box / "many");
    const ScopedLimit limit(RLIMIT_NOFILE, 256);
    const Batch batch = drawn(Sampler(*many, {20}), 0);
    QVERIFY(batch.at(299) == batch.at(0));
  }

  void aStackGivesTheBatchesOfThePlainDictAndNoticesACut() {
    const Sandbox box;
    const TensorDict plain({30}, {{"x", counting({30, 3})}, {"long", counting({30, 1000})}});
    std::vector<Node> members;
    for (std::int64_t i = 0; i < 30; ++i) members.emplace_back(plain[Index{i}]);
    const Sampler whole(*inMemory(plain), {200, 4});
    int number = 0;
    for (const auto& [name, byteSize] : {std::pair{"x", 16}, {"x", 0}, {"long", 7000}, {"long", 100}}) {
      const std::string path = box / std::to_string(number++);
      const Sampler stacked(*save(TensorDict::lazyStack(members, 0), path), {200, 4});
      QVERIFY(stacked.readsInPlace() && drawn(stacked, 1) == drawn(whole, 1));
      std::filesystem::resize_file(path + "/7/" + name + ".memmap", static_cast<std::uintmax_t>(byteSize));
      VERIFY_ERROR(drawn(stacked, 1), std::string("7/") + name + ".memmap: was truncated");
    }
  }

  void rowsMayStraddleThePartsOfAJoinedLeaf() {
    const Sandbox box;
    const Tensor all = counting({120});
    const Tensor mapped = resolveValues(*save({{}, {{"x", all}}}, box / "joined"), {{"x"}});
    const Tensor inner = concatenated({mapped[parseIndex("7:8")], all[parseIndex("8:50")]}, DType::Int64);
    const Tensor joined = concatenated({mapped[parseIndex(":7")], inner, mapped[parseIndex("50:")]}, DType::Int64);
    const auto samplerOf = [](const Tensor& values) {
      return Sampler(*inMemory({{19}, {{"x", reshaped(values, {20, 6})[parseIndex("1:, 1:")]}}}), {100, 2});
    };
    QVERIFY(samplerOf(joined).readsInPlace() && drawn(samplerOf(joined), 0) == drawn(samplerOf(all), 0));
  }

  void valuesAndBatchesAreTheSameFromAnotherProcess() {
    const Tensor large = counting({kMostValueBytes / 8 + 5, 1});
    const DatasetPtr dataset = inMemory({{large.size(0)}, {{"x", large}}});
    const MadeDataset made(dataset, throughLoopback);
    const Snapshot far(made.service, made.opened);
    const Handover values = takeValues(far, {{"x"}}, {}, {});
    QCOMPARE(static_cast<const std::int64_t*>(values.first.get())[large.size(0) - 1], large.size(0) - 1);
    VERIFY_ERROR(takeValues(far, {{"x"}}, {Copying::Never}, {}), "without a copy");
    QVERIFY(drawn(Batches(far, {9, 2}, {}), 5) == drawn(Sampler(*dataset, {9, 2}), 5));
  }

  void theTopRowsAreThoseThatSortingGives() {
    Dice dice(5);
    for (int round = 0; round < 12; ++round) {
      const std::int64_t width = round % 3 == 0 ? dice.between(30'000, 90'000) : dice.between(1, 7);
      const std::int64_t rowCount = 400'000 / width;
      const bool lowest = round % 2 == 1;
      std::vector<float> values(static_cast<std::size_t>(rowCount * width));
      for (float& value : values) value = static_cast<float>(dice.between(-20'000, 20'000));
      std::vector<std::pair<float, std::int64_t>> sorted;
      for (std::int64_t row = 0; row < rowCount; ++row) {
        const auto [least, most] = std::minmax_element(values.data() + row * width, values.data() + (row + 1) * width);
        sorted.emplace_back(lowest ? *least : -*most, row);
      }
      const std::int64_t count = dice.between(1, 40);
      std::ranges::sort(sorted);
      std::vector<std::int64_t> expected;
      for (std::int64_t i = 0; i < std::min(count, rowCount); ++i)
        expected.push_back(sorted[static_cast<std::size_t>(i)].second);
      QCOMPARE(rankedRows(tensorOf(values, DType::Float32, Shape{rowCount, width}), count, lowest), expected);
    }
  }

  void nanLeadsLargeIntegersAreExactAndAHoleIsZeros() {
    using Rows = std::vector<std::int64_t>;
    const Tensor reals = tensorOf<double>({0.0, HUGE_VAL, std::nan(""), -0.0, -HUGE_VAL}, DType::Float64);
    QCOMPARE(rankedRows(reals, 9), (Rows{2, 1, 0, 3, 4}));
    QCOMPARE(rankedRows(reals, 9, true), (Rows{2, 4, 0, 3, 1}));
    QCOMPARE(rankedRows(tensorOf<std::int64_t>({INT64_MAX - 1, INT64_MAX, -1}, DType::Int64), 3), (Rows{1, 0, 2}));

    const Sandbox box;
    writeSparseFile(box / "x", kGiB);
    patchFile(box / "x", kGiB - 2, "\x05");
    patchFile(box / "x", 0, std::string(8192, '\xff'));
    QCOMPARE(rankedRows(mapFile(box / "x", DType::Int8, {kGiB / 2, 2}), 3), (Rows{kGiB / 2 - 1, 4096, 4097}));
  }
};

TDSCOPE_TEST(SamplingTest);

}  // namespace tdscope::test

#include "sampling_test.moc"
