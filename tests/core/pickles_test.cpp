#include <filesystem>

#include "core/actions/save_copy.h"
#include "core/dict/node_text.h"
#include "core/dict/walk.h"
#include "core/formats/pickle/pickle_summary.h"
#include "core/open/locate.h"
#include "core/open/open.h"
#include "tests/fuzz/sample_stores.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class PicklesTest : public QObject {
  Q_OBJECT

  DatasetPtr opened(const std::string& content, const OpenOptions& options = {}) {
    std::filesystem::remove(m_box / "file");
    writeFile(m_box / "file", content);
    return openDataset(m_box / "file", {}, options);
  }
  static std::vector<double> numbersAt(const DatasetPtr& dataset, const char* key, const char* index = "") {
    return realsOf(resolveValues(*dataset, {parseKey(key), index}));
  }

  Sandbox m_box;

 private slots:
  void arrayDataIsMappedAndNeverRead() {
    using namespace pickled;
    NEEDS_TERABYTE_MAPPING();
    const std::string whole = pickled::whole(dict(
        {{"x", array("u1", {1024 * kGiB}, "\x8e" + integer(1024 * kGiB).substr(2) + "DATA")}, {"after", "K\x07"}}));
    const std::size_t data = whole.find("DATA");
    writeSparseFile(m_box / "huge.pkl", 1024 * kGiB);
    patchFile(m_box / "huge.pkl", 0, whole.substr(0, data + 4));
    patchFile(m_box / "huge.pkl", 1024 * kGiB + static_cast<std::int64_t>(data), whole.substr(data + 4));
    const DatasetPtr dataset = openDataset(m_box / "huge.pkl");
    QVERIFY(resolveValues(*dataset, {{"x"}}).isMapped());
    QCOMPARE(numbersAt(dataset, "x", "[0, -1]"), (std::vector<double>{'D', 0}));
    COMPARE_TEXT(oneLineText(dataset->root.at({"after"})), "7");
  }

  void python2HasItsArraysInStrings() {
    using namespace pickled;
    const DatasetPtr dataset =
        opened(whole(dict({{"x", array("i4", {2000}, "T" + text(countingInts(2000)).substr(1))}})));
    QVERIFY(resolveValues(*dataset, {{"x"}}).isMapped() && numbersAt(dataset, "x", "-1") == std::vector<double>{1999});
    QCOMPARE(numbersAt(opened("(dp0\nS'x'\n" + array("u1", {4}, "S'a\\xff\\n\\\\'\n") + "s."), "x"),
             (std::vector<double>{'a', 255, '\n', '\\'}));
  }

  void aCutOffStorageSpoilsOnlyItsTensors() {
    using namespace pickled;
    const std::string file = oldTorchFileOf(dict({{"w", tensor(1, {2}, {3})}, {"epoch", "K\x07"}}));
    QCOMPARE(numbersAt(opened(file), "w"), (std::vector<double>{1, 4}));
    const DatasetPtr cut = opened(file.substr(0, file.size() - 1));
    VERIFY_ERROR(numbersAt(cut, "w"), "truncated");
    QCOMPARE(cut->root.at({"epoch"}).kind(), NodeKind::Value);
  }

  void objectsThatAllKnowEachOtherAreUnfoldedOnce() {
    using namespace pickled;
    constexpr char kObjects = 60;
    std::string graph;
    NamedFiles everyone;
    for (char i = 0; i < kObjects; ++i) {
      graph += name("lab", "Agent") + ")\x81q" + i + "0";
      everyone.emplace_back(std::to_string(i), std::string("h") + i);
    }
    for (char i = 0; i < kObjects; ++i) graph += std::string("h") + i + dict(everyone) + "b0";
    const DatasetPtr dataset = opened(torchFileOf(graph + dict({{"agent", "h\x01"}, {"w", tensor(0, {2}, {1})}})));
    COMPARE_TEXT(dataset->root.at({"agent"}).as<TensorDict>()->traits().objectClass, "lab.Agent");
    QCOMPARE(numbersAt(dataset, "w"), (std::vector<double>{0, 1}));
  }

  void anObjectThatUnfoldsWithoutEndIsOpaqueAndTheRestReads() {
    using namespace pickled;
    std::string doubling = "N";
    for (int level = 0; level < 60; ++level) doubling += "2\x86";
    const DatasetPtr dataset =
        opened(torchFileOf(dict({{"bomb", object("lab", "Bomb", {{"x", doubling}})}, {"w", tensor(0, {2}, {1})}})));
    VERIFY_CONTAINS(dataset->root.at({"bomb"}).as<Opaque>()->description, "past the limit");
    QCOMPARE(numbersAt(dataset, "w"), (std::vector<double>{0, 1}));
  }

  void aLargeObjectIsShownWhereItIsFirstMet() {
    using namespace pickled;
    const std::string large =
        object("lab", "Table", {{"rows", list(std::vector(2000, text("a")))}, {"w", tensor(0, {2}, {1})}});
    const std::string module =
        object("nn", "Net", {{"_parameters", "}"}, {"_modules", "}"}, {"table", large + "q\x01"}, {"again", "h\x01"}});
    const DatasetPtr dataset = opened(torchFileOf(module));
    QCOMPARE(numbersAt(dataset, "table/w"), (std::vector<double>{0, 1}));
    COMPARE_TEXT(dataset->root.at({"again"}).as<Opaque>()->description, "the same lab.Table as table");
  }

  void anArgumentCalledDeviceDoesNotStopACopy() {
    using namespace pickled;
    const std::string arguments = object("argparse", "Namespace", {{"device", text("cuda")}, {"shape", list({"N"})}});
    const DatasetPtr dataset = opened(torchFileOf(dict({{"args", arguments}, {"w", tensor(0, {2}, {1})}})));
    const Outcome outcome = runCopy(*dataset, {.destination = m_box / "copy", .allowsLoss = true});
    QCOMPARE(numbersAt(outcome.result, "w"), (std::vector<double>{0, 1}));
    VERIFY_CONTAINS(outcome.plan.caveats.sentences().at(0),
                    "loses entries whose names meta.json uses itself: args/device");
  }

  void filesWithinFilesOpenToAStatedDepth() {
    std::string file = torchFileOf(pickled::tensor(0, {2}, {1}));
    for (int depth = 1; depth <= 5; ++depth) {
      file = pickled::whole(pickled::dict({{"x", pickled::bytes(file)}}));
      const Tensor innermost = leavesOf(opened(file)->root).at(0).values;
      QVERIFY(innermost.isMapped());
      QCOMPARE(innermost.dtype(), depth <= 4 ? DType::Int32 : DType::UInt8);
    }
  }

  void gzipMayHaveSeveralMembersOrBeCutShort() {
    const std::string file = safetensorsOf(
        "{\"a\":{\"dtype\":\"I32\",\"shape\":[2],\"data_offsets\":[0,8]},"
        "\"b\":{\"dtype\":\"I32\",\"shape\":[9998],\"data_offsets\":[8,40000]}}",
        countingInts(10'000));
    const std::string packed = encodedBy("gzip", file.substr(0, 999)) + encodedBy("gzip", file.substr(999));
    QCOMPARE(numbersAt(opened(packed + std::string(9, '\0')), "b", "-1"), std::vector<double>{9999});
    const DatasetPtr cut = opened(packed.substr(0, packed.size() - 5000));
    QCOMPARE(numbersAt(cut, "a"), (std::vector<double>{0, 1}));
    VERIFY_ERROR(numbersAt(cut, "b"), "truncated");
    VERIFY_ERROR(numbersAt(cut, "file"), "ends early");
    VERIFY_ERROR(opened(encodedBy("gzip", "some text")), "what it holds is not a dataset");
  }

  void aCompressedArrayInFortranOrderIsReadInPieces() {
    constexpr std::int64_t kRows = 300'000;
    std::string columns;
    for (char column = 0; column < 60; ++column) columns.append(kRows, column);
    const std::string header = "{'descr': '|u1', 'fortran_order': True, 'shape': (300000, 60), }";
    const Tensor values = resolveValues(*opened(zipOf({{"x.npy", npyOf(header, columns)}}, Packing::Deflate)), {{"x"}});
    QVERIFY(values.source()->chunks() != nullptr);
    QCOMPARE(realsOf(values[{-1}]), realsOf(counting({60})));
  }

  void aZipOfCheckpointsShowsEach() {
    const std::string saved = torchFileOf(pickled::dict({{"w", pickled::tensor(0, {2}, {1})}}));
    const DatasetPtr dataset = opened(zipOf({{"data", "{\"gamma\": 0.5}"},
                                             {"policy.pth", saved},
                                             {"cut.pth", saved.substr(0, 50)},
                                             {"core", std::string("\1\0\2", 3)}}));
    QVERIFY(resolveValues(*dataset, {{"policy.pth", "w"}}).isMapped());
    COMPARE_TEXT(oneLineText(dataset->root.at({"data"})), "{\"gamma\":0.5}");
    VERIFY_ERROR(numbersAt(dataset, "cut.pth"), "file/cut.pth");
    VERIFY_CONTAINS(describeUnreadContent(*dataset).at(0), "core");
  }

  void shardsAreJoinedAndOpenedOnlyWhenRead() {
    NamedFiles files = distributedCheckpoint();
    QCOMPARE(numbersAt(opened(zipOf(files)), "model/w", "1"), (std::vector<double>{3, 4, 5, 13, 14, 15}));
    std::ranges::fill(files[1].second, 'x');
    const DatasetPtr dataset = opened(zipOf(files));
    QCOMPARE(numbersAt(dataset, "model/w", ":, 2"), (std::vector<double>{2, 5}));
    VERIFY_ERROR(numbersAt(dataset, "model/w"), "1.distcp: holds no saved item");
  }

  void aTorchRlCheckpointHasItsWeightsByName() {
    NamedFiles files = torchRlCheckpoint();
    const DatasetPtr weights = opened(zipOf(files));
    QCOMPARE(numbersAt(weights, "policy/0.weight"), (std::vector<double>{0, 1, 2}));
    COMPARE_TEXT(oneLineText(weights->root.at({"config"})) + weights->root.attributes()->dump(),
                 "{\"rate\":0.5}{\"step\":4}");

    files[0].second =
        "{\"components\":{\"policy\":{\"path\":\"components/p\"},\"buffer\":{\"path\":\"components/b\"}}}";
    files.insert(files.end(), {{"components/b/storage_metadata.json", "{\"len\":1}"},
                               {"components/b/meta.json", "{\"x\":{\"dtype\":\"int32\",\"shape\":[2]},\"shape\":[2]}"},
                               {"components/b/x.memmap", countingInts(2)}});
    const DatasetPtr buffer = opened(zipOf(files));
    QCOMPARE(buffer->rows.filledRows, 1);
    VERIFY_CONTAINS(buffer->notes.at(0), "--components");
    const DatasetPtr all = opened(zipOf(files), {.allComponents = true});
    QCOMPARE(numbersAt(all, "policy/0.weight").size() + numbersAt(all, "buffer/x").size(), 4U);
  }

  void aPickleBesideAFolderShowsItsState() {
    using namespace pickled;
    const Opaque data =
        opaquePickle(sourceOf(whole(dict({{"data", object("lab", "Task", {{"goal", "K\x03"}})}}))), DataRole::Shared);
    VERIFY_CONTAINS(fullText(data), "{\"__class__\":\"lab.Task\",\"goal\":3}");
  }

  void aStrayPickleDoesNotCompeteWithADataset() {
    writeFile(m_box / "run/args.pkl", pickled::whole("}"));
    QCOMPARE(locateDatasets(m_box / "run").paths, std::vector{m_box / "run/args.pkl"});
    save(steps(), m_box / "run/buffer");
    QCOMPARE(locateDatasets(m_box / "run").paths, std::vector{m_box / "run/buffer"});
  }
};

TDSCOPE_TEST(PicklesTest);

}  // namespace tdscope::test

#include "pickles_test.moc"
