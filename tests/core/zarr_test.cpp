#include <filesystem>

#include "core/actions/save_copy.h"
#include "core/analysis/statistics.h"
#include "core/base/text.h"
#include "core/compare/diff.h"
#include "core/open/open.h"
#include "tests/fuzz/sample_stores.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class ZarrTest : public QObject {
  Q_OBJECT

  /// The array "x" of a new store.
  DatasetPtr storeOf(const std::string& metadata, const NamedFiles& chunks) {
    std::filesystem::remove_all(m_box / "store");
    writeFile(m_box / "store/zarr.json", "{\"zarr_format\":3,\"node_type\":\"group\"}");
    writeFile(m_box / "store/x/zarr.json", metadata);
    for (const auto& [name, content] : chunks) writeFile(m_box / ("store/x/" + name), content);
    return openDataset(m_box / "store");
  }
  static std::vector<double> valuesIn(const DatasetPtr& dataset, const char* index = "") {
    return realsOf(resolveValues(*dataset, {{"x"}, index}));
  }

  Sandbox m_box;

 private slots:
  void aBrokenChunkIsNamedAndSpoilsOnlyItself_data() {
    QTest::addColumn<QString>("codec");
    for (const char* codec : {"zstd", "gzip", "zlib", "blosc", "lzf", "crc32c"}) QTest::newRow(codec) << codec;
  }
  void aBrokenChunkIsNamedAndSpoilsOnlyItself() {
    QFETCH(QString, codec);
    const std::string sound = encodedBy(codec.toStdString(), countingInts(100));
    const DatasetPtr dataset = storeOf(zarrArrayOf({500}, {100}, "\"bytes\",\"" + codec.toStdString() + "\"", 7),
                                       {{"c/0", sound},
                                        {"c/1", sound.substr(0, sound.size() - 9)},
                                        {"c/2", encodedBy(codec.toStdString(), countingInts(101))},
                                        {"c/3", ""}});
    QCOMPARE(valuesIn(dataset, "[99, 400]"), (std::vector<double>{99, 7}));
    VERIFY_ERROR(valuesIn(dataset, "100"), "store/x/c/1: ");
    VERIFY_ERROR(valuesIn(dataset, "200"), "store/x/c/2: ");
    VERIFY_ERROR(valuesIn(dataset, "300"), "store/x/c/3: ");
  }

  void deflateThatLeadsItsDecoderPastTheEndIsCorrupt() {
    const std::string chunk(
        "\x1f\x8b\x08\x00\x00\x00\x6d\xfb\x0d\x3b\xb3\x49\x52\xdc\x33\x32\xbb\xff\xff\xff\xff\xff\xff\xff\xc7\xe9\xeb"
        "\xe7\x01\x00\x00",
        31);
    VERIFY_ERROR(valuesIn(storeOf(zarrArrayOf({31}, {31}, "\"bytes\",\"gzip\""), {{"c/0", chunk}})),
                 "deflate data is corrupt");
  }

  void aShardIsReadByItsIndex() {
    const std::string sharding =
        "{\"name\":\"sharding_indexed\",\"configuration\":{\"chunk_shape\":[2],\"codecs\":[\"bytes\"],"
        "\"index_codecs\":[\"bytes\",\"crc32c\"]}}";
    const std::string shard = shardOf({"", countingInts(2)});
    const DatasetPtr dataset = storeOf(zarrArrayOf({11}, {4}, sharding, 7),
                                       {{"c/0", shard}, {"c/2", shard.substr(0, shard.size() - 1) + "?"}});
    QCOMPARE(valuesIn(dataset, ":6"), (std::vector<double>{7, 7, 0, 1, 7, 7}));
    VERIFY_ERROR(valuesIn(dataset, "8"), "x/c/2: is corrupt: its checksum");
  }

  void onePlainChunkIsMappedEvenIfItOverhangs() {
    const DatasetPtr dataset = storeOf(zarrArrayOf({2, 2}, {2, 3}, "\"bytes\""), {{"c/0/0", countingInts(6)}});
    QCOMPARE(valuesIn(dataset), (std::vector<double>{0, 1, 3, 4}));
    QVERIFY(resolveValues(*dataset, {{"x"}}).isMapped());
  }

  void aTerabyteWithOneChunkIsScannedAtOnce() {
    const DatasetPtr dataset = storeOf(zarrArrayOf({1'000'000, 1'000'000}, {10, 10}, "\"bytes\""),
                                       {{"c/7/99999", countingInts(100)}, {"c/7/notes", ""}});
    const Statistics stats = computeStatistics(resolveValues(*dataset, {{"x"}}));
    QCOMPARE(stats.count - stats.zeros, 99);
  }

  void aChunkThatWasLostIsNoHole() {
    const std::string metadata = zarrArrayOf({4}, {2}, "\"bytes\"");
    const DatasetPtr dataset = storeOf(metadata, {{"c/0", countingInts(2)}});
    std::filesystem::create_symlink("not-fetched", m_box / "store/x/c/1");
    VERIFY_ERROR(computeStatistics(resolveValues(*dataset, {{"x"}})), "is a link to not-fetched, which is missing");
    std::filesystem::remove_all(m_box / "store");
    VERIFY_ERROR(valuesIn(dataset, "2"), "was deleted");

    const std::string zip = zipOf({{"zarr.json", metadata}, {"c/0", countingInts(2)}, {"c/1", countingInts(2)}});
    writeFile(m_box / "x.zip", zip.substr(0, zip.rfind("PK\x03\x04")));
    VERIFY_ERROR(computeStatistics(resolveValues(*openDataset(m_box / "x.zip"), {{"x"}})), "truncated");
  }

  void whatIsNotSupportedIsOpaqueAndWhatIsWrongDamaged() {
    const Node unknown = storeOf(zarrArrayOf({4}, {2}, "\"bytes\",\"jpegxl\""), {})->root.at({"x"});
    VERIFY_CONTAINS(unknown.as<Opaque>()->description, "the codec 'jpegxl'");
    VERIFY_ERROR(valuesIn(storeOf(zarrArrayOf({4}, {0}, "\"bytes\""), {})), "x/zarr.json: chunks of shape [0]");
    VERIFY_ERROR(valuesIn(storeOf(zarrArrayOf({4}, {4}, "\"bytes\""), {{"c/0", "abc"}})), "c/0: holds 3 bytes");
    VERIFY_ERROR(
        valuesIn(storeOf(zarrArrayOf({4}, {4 * kGiB}, "\"bytes\",\"blosc\""), {{"c/0", std::string(kMiB, 'a')}})),
        "past the limit");
  }

  void aCopyIsMappedAndEqual() {
    TensorDict dict =
        steps().withTraits({.batchSize = {10}, .names = {"time"}, .attributes = attributesFrom({{"seed", 3}})});
    dict.set({"task"},
             Node(Value(Json::Array(10, "lift"), DataRole::PerRow)).withAttributes(attributesFrom({{"a", 1}})));
    dict.set({"list"}, Value(Json::Array(10, 1)));
    dict.set({"empty"}, counting({10, 0}));
    const Outcome outcome = runCopy(*inMemory(dict), {{}, m_box / "copy.zarr"});
    QVERIFY(!losesData(outcome.plan.caveats.losses) && outcome.plan.contradictions().empty());
    const DatasetPtr copy = openDataset(m_box / "copy.zarr");
    QVERIFY(diffDatasets({.root = dict}, *copy, {}).empty() && resolveValues(*copy, {{"pixels"}}).isMapped());
    COMPARE_TEXT(resolve(*copy, {{}, "2"}).at({"task"}).as<Value>()->json->dump(), "\"lift\"");
    QCOMPARE(copy->root.at({"list"}).as<Value>()->role, DataRole::Shared);
  }

  void aCopySaysWhatZarrCannotHold() {
    TensorDict dict = everyKind();
    dict.set({"narrow"}, counting({3}, DType::BFloat16));
    const Outcome outcome = runCopy(*inMemory(dict), {.destination = m_box / "kinds.zarr", .allowsLoss = true});
    const std::string warnings = join(outcome.plan.caveats.sentences(), "\n");
    for (const char* part : {"tokens (jagged)", "narrow (bfloat16 to float32)", "lazy stacks", "tensorclasses"})
      VERIFY_CONTAINS(warnings, part);
    QVERIFY(losesData(outcome.plan.caveats.losses) && outcome.plan.contradictions().empty());
    dict.set({".."}, counting({3}));
    VERIFY_ERROR(runCopy(*inMemory(dict), {{}, m_box / "out.zarr"}), "entries whose names Zarr cannot hold");
  }
};

TDSCOPE_TEST(ZarrTest);

}  // namespace tdscope::test

#include "zarr_test.moc"
