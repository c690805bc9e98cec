#include <sys/stat.h>

#include <filesystem>

#include "core/dict/walk.h"
#include "core/formats/memmap/memmap_layout.h"
#include "core/formats/torchrl/torchrl_rows.h"
#include "core/open/locate.h"
#include "core/open/open.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class MemmapTest : public QObject {
  Q_OBJECT

  static std::string leaf(const std::string& key, const std::string& shape = "[2]",
                          const std::string& dtype = "uint8") {
    return Json(key).dump() + R"(: {"device": "cpu", "is_nested": false, "shape": )" + shape + ", \"dtype\": \"torch." +
           dtype + "\"}, ";
  }
  static std::string meta(const std::string& entries) {
    return "{" + entries + R"("shape": [2], "device": "None", "_type": "<class 'tensordict._td.TensorDict'>"})";
  }
  static std::string damageOf(const std::string& path, const Key& key) {
    const DatasetPtr dataset = openDataset(path);
    const auto* damaged = dataset->root.at(key).as<Damaged>();
    return damaged != nullptr ? damaged->error : "not damaged";
  }
  static std::string contentOf(const Dataset& dataset, const Key& key) {
    return std::string(bytesOf(readAll(resolveValues(dataset, {key}))));
  }

 private slots:
  void writesWhatPythonExpects() {
    const Sandbox box;
    TensorDict dict({{2}, "cuda:0"});
    dict.set({"a b", "x/y"}, tensorOf<char>({'h', 'i'}, DType::UInt8));
    save(dict, box / "data");
    const std::string tail = R"(,"shape":[2],"device":"cpu","_type":"<class 'tensordict._td.TensorDict'>"})";
    COMPARE_TEXT(readFile(box / "data/meta.json"), R"({"a b":{"type":"TensorDict"})" + tail);
    COMPARE_TEXT(readFile(box / "data/a b/meta.json"),
                 R"({"x/y":{"device":"cpu","shape":[2],"dtype":"torch.uint8","is_nested":false})" + tail);
    COMPARE_TEXT(readFile(box / "data/a b/x%2Fy.memmap"), "hi");
  }

  void everyKindDTypeAndKeyRoundTrips() {
    const Sandbox box;
    TensorDict dict = everyKind();
    for (const DTypeInfo& type : allDTypes()) dict.set({"types", std::string(type.name)}, counting({3, 2}, type.dtype));
    for (const char* name : {"", ".", "..", "../x", "a%2Fb", "a/b", "<b>\n", "观察"})
      dict.set({"keys", name, name}, counting({3}));
    const DatasetPtr dataset = save(dict, box / "data");
    COMPARE_TEXT(structureOf(dataset->root), structureOf(dict));
    for (const auto& [key, values] : leavesOf(dataset->root))
      QVERIFY(values.isMapped() && readAll(values) == readAll(*Node(dict).at(key).values()));
    QCOMPARE(listFolder(box.path()), std::vector<std::string>{"data"});
  }

  void keysThatWouldBeLostAreRefused() {
    const auto with = [](const Key& key) {
      TensorDict dict = steps();
      dict.set(key, counting({10}));
      return dict;
    };
    VERIFY_ERROR(layOutMemmap(with({"next", "shape"})), "next/shape: meta.json uses this name");
    VERIFY_ERROR(layOutMemmap(with({"action.memmap", "x"})), "both need the name");
    VERIFY_ERROR(layOutMemmap(with({std::string(300, 'k')})), "longer than");
  }

  void ordinaryVariationsReadTheSame() {
    const Sandbox box;
    writeFile(box / "meta.json",
              "\xEF\xBB\xBF" + meta("\r\n" + leaf("x") + "\r\n\"future\": 1, \"extra\": {\"a\": 1}, "));
    writeFile(box / "x.memmap", "ab and what an older, larger dataset left");
    writeFile(box / ".DS_Store", "");
    writeFile(box / "stale/meta.json", meta(""));
    const DatasetPtr dataset = openDataset(box.path() + "/./");
    COMPARE_TEXT(structureOf(dataset->root), "[] dict [2]\nx tensor [2] uint8\n");
    COMPARE_TEXT(contentOf(*dataset, {"x"}), "ab");
  }

  void oldFoldersHaveRawNamesAndUnlistedSubfolders() {
    const Sandbox box;
    const std::string entry = R"(: {"shape": [2], "dtype": "torch.uint8"}, )";
    writeFile(box / "meta.json", meta("\"a b\"" + entry + "\"a%20b\"" + entry));
    writeFile(box / "a b.memmap", "11");
    writeFile(box / "a%20b.memmap", "22");
    writeFile(box / "next/meta.json", meta(""));
    const DatasetPtr dataset = openDataset(box.path());
    COMPARE_TEXT(contentOf(*dataset, {"a b"}) + contentOf(*dataset, {"a%20b"}), "1122");
    QCOMPARE(dataset->root.at({"next"}).kind(), NodeKind::Dict);
  }

  void oneBadEntryIsDamagedAndTheRestReadable() {
    const Sandbox box;
    const std::string data = box / "data";
    const std::string folders =
        R"("torn": {"type": "TensorDict"}, "gone": {"type": "TensorDict"}, "loop": {"type": "TensorDict"}, )";
    writeFile(data + "/meta.json",
              meta(leaf("good") + leaf("missing") + leaf("short") + leaf("odd", "[2]", "float9") +
                   leaf("huge", "[4611686018427387904, 8]") + leaf("text", "\"2\"") + leaf("pipe") +
                   leaf("../outside") + leaf("pointer") + leaf("dangling") + folders));
    writeFile(data + "/good.memmap", "ok");
    writeFile(data + "/short.memmap", "x");
    writeFile(box / "outside.memmap", "no");
    writeFile(data + "/pointer.memmap",
              "version https://git-lfs.github.com/spec/v1\noid sha256:" + std::string(64, 'a') + "\nsize 2\n");
    writeFile(data + "/torn/meta.json", "{\"a\": {");
    ::mkfifo((data + "/pipe.memmap").c_str(), 0600);
    std::filesystem::create_directory_symlink(data, data + "/loop");
    std::filesystem::create_symlink("nowhere", data + "/dangling.memmap");

    VERIFY_CONTAINS(damageOf(data, {"missing"}), "missing.memmap: is missing");
    VERIFY_CONTAINS(damageOf(data, {"short"}), "short.memmap: is too short: it has 1 bytes");
    VERIFY_CONTAINS(damageOf(data, {"odd"}), "meta.json: odd: unknown dtype 'torch.float9'");
    VERIFY_CONTAINS(damageOf(data, {"huge"}), "meta.json: huge: shape");
    VERIFY_CONTAINS(damageOf(data, {"text"}), "list of 64-bit sizes");
    VERIFY_CONTAINS(damageOf(data, {"pipe"}), "not a regular file");
    VERIFY_CONTAINS(damageOf(data, {"../outside"}), "is missing");
    VERIFY_CONTAINS(damageOf(data, {"pointer"}), "Git LFS pointer");
    VERIFY_CONTAINS(damageOf(data, {"dangling"}), "link to nowhere");
    VERIFY_CONTAINS(damageOf(data, {"torn"}), "torn/meta.json: not valid JSON");
    VERIFY_CONTAINS(damageOf(data, {"gone"}), "gone: the folder is missing");
    VERIFY_CONTAINS(damageOf(data, {"loop"}), "link back");
    COMPARE_TEXT(contentOf(*openDataset(data), {"good"}), "ok");
  }

  void aFolderWithoutMetadataListsItsFilesAndReadsThemAsAsked() {
    const Sandbox box;
    save(steps(), box / "data");
    std::filesystem::remove(box / "data/meta.json");
    COMPARE_TEXT(structureOf(openDataset(box / "data")->root.at({"action"})), "[] tensor [80] uint8\n");
    const auto readAs = [&](const char* raw) { return openDataset(box / "data", {}, {.rawLeaves = {raw}}); };
    const DatasetPtr dataset = readAs("observation=float32:-1,3");
    QCOMPARE(realsOf(resolveValues(*dataset, {{"observation"}, "-1"})), (std::vector<double>{27, 28, 29}));
    QCOMPARE(resolveValues(*dataset, {{"next", "reward"}}).dtype(), DType::Float32);
    VERIFY_ERROR(readAs("observation=float32:-1,7"), "observation.memmap: its 120 bytes are no multiple of 28");
    VERIFY_ERROR(readAs("absent=int8"), "no such .memmap file");
    writeFile(box / "data/meta.json", "{");
    VERIFY_CONTAINS(damageOf(box / "data", {"meta.json"}), "not valid JSON");
  }

  void aMovedFolderWithLinkedLeavesOpens() {
    const Sandbox box;
    save(steps(), box / "data");
    std::filesystem::rename(box / "data/action.memmap", box / "blob");
    std::filesystem::create_symlink("../blob", box / "data/action.memmap");
    std::filesystem::rename(box / "data", box / "moved");
    QCOMPARE(realsOf(resolveValues(*openDataset(box / "moved"), {{"action"}, "4"}))[0], 4.0);
  }

  void whatIsNoDatasetSaysWhatWasExpected() {
    const Sandbox box;
    writeFile(box / "notes.txt", "hello");
    VERIFY_ERROR(openDataset(box / "notes.txt"), "expected a tensordict memmap folder");
    VERIFY_ERROR(openDataset(box.path()), "expected a tensordict memmap folder");
    VERIFY_ERROR(openDataset(box / "absent"), "absent: no such file or folder");
  }

  void aPathLeadsToWhatTheUserMeans() {
    const Sandbox box;
    const DatasetPtr first = save(steps(), box / "runs/a");
    save(steps(), box / "runs/deeper/b");
    QCOMPARE(locateDatasets(box.path()).paths, (std::vector{box / "runs/a", box / "runs/deeper/b"}));
    QCOMPARE(locateDatasets(box / "runs/a/meta.json").paths, std::vector{box / "runs/a"});
    const Located leafFile = locateDatasets(box / "runs/a/next/reward.memmap");
    QCOMPARE(leafFile.paths, std::vector{box / "runs/a"});
    QCOMPARE(keyOfFile(*first, leafFile.leafFile), (Key{"next", "reward"}));
  }

  void aCheckpointGivesItsRows() {
    const Sandbox box;
    save(steps(), box / "storage");
    writeFile(box / "storage/storage_metadata.json", R"({"metadata": {}, "is_pytree": false, "len": 10})");
    writeFile(box / "writer/metadata.json", R"({"cursor": 4})");
    QCOMPARE(openDataset(box.path())->rows.oldestRow, 4);
    QCOMPARE(openDataset(box / "storage")->rows.oldestRow, 4);
    writeFile(box / "writer/metadata.json", "{");
    const DatasetPtr dataset = openDataset(box.path());
    QVERIFY(dataset->rows.filledRows == 10);
    VERIFY_CONTAINS(dataset->notes.at(0), "writer/metadata.json");
  }

  void filledRowsAreInferredForTwoDimensions() {
    const auto inferRowModel = [](const Shape& batchSize, const BufferCounters& counters) {
      Dataset dataset{.root = TensorDict(DictTraits{batchSize})};
      inferRows(dataset, counters, false);
      return dataset.rows;
    };
    QVERIFY(inferRowModel({50, 4}, {200, 7}).filledRows == 50);
    QVERIFY(inferRowModel({50, 4}, {40, 10, 10}).filledRows == 10);
    QVERIFY(inferRowModel({50, 4}, {120}).filledRows == 30);
    const RowModel pieces = inferRowModel({50, 4}, {40, 40});
    QVERIFY(pieces.filledRows == 40 && pieces.timeAxis == 1);
  }
};

TDSCOPE_TEST(MemmapTest);

}  // namespace tdscope::test

#include "memmap_test.moc"
