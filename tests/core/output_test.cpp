#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>

#include "core/actions/export.h"
#include "core/actions/like.h"
#include "core/actions/sample.h"
#include "core/actions/save_copy.h"
#include "core/analysis/statistics.h"
#include "core/base/scratch_folder.h"
#include "core/open/open.h"
#include "core/tensor/sources/derived.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class OutputTest : public QObject {
  Q_OBJECT

  static std::string exported(const Dataset& dataset, const Selection& selection, const std::string& file) {
    exportValues(dataset, {selection, file, true});
    return readFile(file);
  }

 private slots:
  void exportsBinCsvAndNpy() {
    const Sandbox box;
    const DatasetPtr dataset = inMemory(steps());
    const Selection part{{"observation"}, "::-5, :2"};
    const std::vector<float> values{27, 28, 12, 13};
    QCOMPARE(exported(*dataset, part, box / "x.bin"), bytesOf(values));
    COMPARE_TEXT(exported(*dataset, part, box / "x.CSV"), "27,28\n12,13\n");
    const std::string npy = exported(*dataset, part, box / "x.npy");
    QCOMPARE(npy.substr(0, 10), std::string("\x93NUMPY\x01\x00\x76\x00", 10));
    VERIFY_CONTAINS(npy.substr(10, 118), "{'descr': '<f4', 'fortran_order': False, 'shape': (2, 2), }");
    QCOMPARE(npy.substr(128), bytesOf(values));
    VERIFY_ERROR(exported(*inMemory(everyKind()), {{"tokens"}}, box / "y.npy"), "the shapes of a jagged leaf's");
    exportValues(*inMemory(everyKind()), {{{"tokens"}}, box / "y.csv", false, true});
    COMPARE_TEXT(readFile(box / "y.csv"), "0,1\n2,3,4,5,6,7\n8,9,10,11\n");
    VERIFY_ERROR(exported(*dataset, part, box / "x.txt"), ".npy, .csv or .bin");
    VERIFY_ERROR(exported(*dataset, {{"next"}}, box / "y.bin"), "a tensor is needed");
  }

  void npyWidensWhatNumpyLacks() {
    const Sandbox box;
    TensorDict dict;
    dict.set({"x"}, counting({3}, DType::BFloat16));
    QCOMPARE(exported(*inMemory(dict), {{"x"}}, box / "x.npy").substr(128), bytesOf(std::vector<float>{0, 1, 2}));
  }

  void aCopyTakesTheSliceAndKeysAndKeepsHoles() {
    const Sandbox box;
    TensorDict dict(DictTraits{{64 * kGiB}});
    dict.set({"x"}, concatenated({counting({8}), zeroBytesTensor(DType::Int64, {64 * kGiB - 8})}, DType::Int64));
    dict.set({"y"}, zeroBytesTensor(DType::Bool, {64 * kGiB}));
    const Outcome outcome = runCopy(*save(dict, box / "data"), {{{{}, "2::2"}, {{"x"}}}, box / "copy"});
    COMPARE_TEXT(structureOf(outcome.result->root), "[] dict [34359738367]\nx tensor [34359738367] int64\n");
    QCOMPARE(realsOf(resolveValues(*outcome.result, {{"x"}, ":4"})), (std::vector<double>{2, 4, 6, 0}));
    QVERIFY(fileStatus(box / "copy/x.memmap")->allocatedBytes < 8 * kMiB);
  }

  void aWholeCopyKeepsTheRowModel() {
    const Sandbox box;
    (void)runCopy(*save(steps(), box / "data", {.filledRows = 10, .oldestRow = 3}), {{}, box / "copy"});
    const RowModel rows = openDataset(box / "copy")->rows;
    QVERIFY(rows.filledRows == 10 && rows.oldestRow == 3);
  }

  void destinationsThatWouldLoseDataAreRefused() {
    const Sandbox box;
    const DatasetPtr source = save(steps(), box / "data");
    writeFile(box / "taken/precious.bin", "x");
    writeFile(box / "taken/notes", "x");
    std::filesystem::create_directory_symlink(box / "data", box / "alias");
    VERIFY_ERROR(runLike(*source, {.destination = box / "taken"}), "exists and is not empty");
    VERIFY_ERROR(runCopy(*source, {{}, box / "taken/notes"}), "is not a folder");
    VERIFY_ERROR(exportValues(*source, {{{"action"}}, box / "taken/precious.bin"}), "exists and is not empty");
    VERIFY_ERROR(runCopy(*source, {{}, box / "alias/next/new"}), "inside the source");
    VERIFY_ERROR(exportValues(*source, {{{"action"}}, box / "data/x.npy", true}), "inside the source");
    COMPARE_TEXT(readFile(box / "taken/precious.bin"), "x");
    makeFolder(box / "empty");
    QVERIFY(runLike(*source, {.destination = box / "empty/"}).plan.contradictions().empty());
  }

  void aCancelAtAnyPointLeavesNothing() {
    const Sandbox box;
    for (const double point : {0.0, 0.5, 0.99}) {
      const std::stop_source stop;
      const Job job(stop.get_token(), [&](double fraction) { return fraction > point && stop.request_stop(); });
      QVERIFY_THROWS_EXCEPTION(Cancelled, (void)runCopy(*inMemory(steps()), {{}, box / "copy"}, job));
      QVERIFY(listFolder(box.path()).empty());
    }
  }

  void aFailedWriteLeavesNothingAndKeepsTheOldFile() {
    const Sandbox box;
    writeFile(box / "old.csv", "old");
    const ScopedLimit limit(RLIMIT_FSIZE, 600);
    const std::string copyError = errorOf([&] { return runCopy(*inMemory(steps()), {{}, box / "copy"}); });
    const std::string exportError =
        errorOf([&] { return exported(*inMemory(steps()), {{"pixels"}}, box / "old.csv"); });
    VERIFY_CONTAINS(copyError, box / "copy/pixels.memmap: cannot be resized");
    VERIFY_CONTAINS(exportError, box / "old.csv: cannot be written");
    QCOMPARE(listFolder(box.path()), std::vector<std::string>{"old.csv"});
    COMPARE_TEXT(readFile(box / "old.csv"), "old");
  }

  void aKillLeavesNoDatasetAndItsLeftoverIsClearedNextTime() {
    const Sandbox box;
    const DatasetPtr source = inMemory(steps());
    const pid_t child = ::fork();
    if (child == 0) {
      (void)runCopy(*source, {{}, box / "copy"},
                    Job({}, [](double fraction) { return fraction > 0.5 && ::kill(::getpid(), SIGKILL) == 0; }));
      ::_exit(0);
    }
    ::waitpid(child, nullptr, 0);
    QVERIFY(listFolder(box.path()).size() == 1 && !fileStatus(box / "copy"));
    const ScratchFolder inUse(box.path(), ".tdscope-partial-");
    (void)runCopy(*source, {{}, box / "copy"});
    QCOMPARE(listFolder(box.path()), (std::vector<std::string>{fileName(inUse.path()), "copy"}));
  }

  void theSampleIsAReplayBufferWorthLookingAt() {
    const Sandbox box;
    writeSample(box / "sample");
    const DatasetPtr sample = openDataset(box / "sample");
    const auto stats = [&](const char* key, const std::string& index = "") {
      return computeStatistics(resolveValues(*sample, {parseKey(key), index}));
    };
    QVERIFY(sample->rows.filledRows == kSampleFilledRows);
    QCOMPARE(stats("next/reward").nan, 1);
    QCOMPARE(stats("next/reward", std::to_string(kSampleNanRow)).nan, 1);
    const auto flagged = [&](const char* key) { return kSampleFilledRows - stats(key).zeros; };
    QVERIFY(flagged("next/terminated") >= 3 && flagged("next/truncated") >= 3);
    QCOMPARE(flagged("next/done"), flagged("next/terminated") + flagged("next/truncated"));
    QVERIFY(stats("pixels", "0").finite->std > 10);
    const FileStatus pixels = fileStatus(box / "sample/pixels.memmap").value();
    QVERIFY(pixels.allocatedBytes < pixels.byteSize / 2);
  }
};

TDSCOPE_TEST(OutputTest);

}  // namespace tdscope::test

#include "output_test.moc"
