#include <filesystem>

#include "core/actions/save_copy.h"
#include "core/analysis/statistics.h"
#include "core/dict/walk.h"
#include "core/open/open.h"
#include "core/tensor/sources/derived.h"
#include "tests/fuzz/sample_files.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class ArchiveTest : public QObject {
  Q_OBJECT

  static void collect(const std::string& top, const std::string& prefix, NamedFiles& files) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(top)) {
      if (entry.is_regular_file())
        files.emplace_back(prefix + entry.path().lexically_relative(top).string(), readFile(entry.path()));
    }
  }

  static bool hasSameValues(const Dataset& dataset, const TensorDict& wanted) {
    return std::ranges::all_of(leavesOf(wanted), [&](const Leaf& leaf) {
      return readAll(resolveValues(dataset, {leaf.key})) == readAll(leaf.values);
    });
  }

  static DatasetPtr opened(const std::string& path, const std::string& content) {
    writeFile(path, content);
    return openDataset(path);
  }

  static std::string npyOfInts(std::int32_t count) {
    return npyOf("{'descr':'<i4','fortran_order':False,'shape':(" + std::to_string(count) + ",)}", countingInts(count));
  }

 private slots:
  void aTdzRoundTripsMappedAndAligned() {
    const Sandbox box;
    const Outcome outcome = runCopy(*inMemory(everyKind()), {{}, box / "x.tdz"});
    COMPARE_TEXT(structureOf(outcome.result->root), structureOf(everyKind()));
    QVERIFY(outcome.plan.contradictions().empty() && hasSameValues(*outcome.result, everyKind()));
    for (const Leaf& leaf : leavesOf(outcome.result->root))
      QVERIFY(leaf.values.isMapped() && leaf.values.storage().fileByteOffset % 64 == 0);
    VERIFY_CONTAINS(outcome.result->root.at({"when"}).as<Opaque>()->description, "a pickled None");
  }

  void aZippedFolderReadsTheSameHoweverItIsPacked() {
    const Sandbox box;
    save(everyKind(), box / "data");
    NamedFiles files{{"__MACOSX/._data", "x"}, {"data/", ""}, {".DS_Store", "x"}};
    collect(box / "data", "data/", files);
    for (const Packing packing : {Packing::Stored, Packing::Deflate, Packing::Bzip2, Packing::Lzma}) {
      const DatasetPtr dataset =
          opened(box / ("no extension " + std::to_string(static_cast<int>(packing))), zipOf(files, packing));
      COMPARE_TEXT(structureOf(dataset->root), structureOf(everyKind()));
      QVERIFY(hasSameValues(*dataset, everyKind()));
      COMPARE_TEXT(resolveValues(*dataset, {{"x"}}).storage().note,
                   packing == Packing::Stored ? "" : "compressed in the archive");
    }
  }

  void aCompressedMemberLargerThanTheCacheIsReadInAnyOrder() {
    const Sandbox box;
    const std::int32_t count = 20'000'000;
    const Tensor values =
        resolveValues(*opened(box / "x.npz", zipOf({{"x.npy", npyOfInts(count)}}, Packing::Deflate)), {{"x"}});
    QCOMPARE(computeStatistics(values).finite->mean, (count - 1) / 2.0);
    QCOMPARE(realsOf(values[parseIndex("[2500000, 19999999, 262144, 0]")]),
             (std::vector<double>{2'500'000, count - 1, 262'144, 0}));
  }

  void aTruncatedArchiveKeepsWhatLiesBeforeTheCut() {
    const Sandbox box;
    (void)runCopy(*inMemory(steps()), {{}, box / "x.tdz"});
    const std::int64_t pixelsAt = resolveValues(*openDataset(box / "x.tdz"), {{"pixels"}}).storage().fileByteOffset;
    std::filesystem::resize_file(box / "x.tdz", static_cast<std::uintmax_t>(pixelsAt + 10));
    const DatasetPtr dataset = openDataset(box / "x.tdz");
    VERIFY_CONTAINS(dataset->notes.at(0), "x.tdz is truncated");
    QCOMPARE(realsOf(resolveValues(*dataset, {{"action"}, "9"}))[0], 9.0);
    VERIFY_ERROR(resolveValues(*dataset, {{"pixels"}}), "x.tdz/pixels.memmap: 720 bytes at offset");
    VERIFY_ERROR(resolveValues(*dataset, {{"next", "done"}}), "the archive is truncated");
    std::filesystem::resize_file(box / "x.tdz", 20);
    VERIFY_ERROR(openDataset(box / "x.tdz"), "x.tdz: the archive is truncated");
  }

  void corruptCompressedDataIsAnErrorOnItsLeaf() {
    const Sandbox box;
    for (const Packing packing : {Packing::Deflate, Packing::Bzip2, Packing::Lzma}) {
      std::string bytes = zipOf({{"bad.npy", npyOfInts(2000)}, {"good.npy", npyOfInts(3)}}, packing);
      bytes[300] = static_cast<char>(~bytes[300]);
      const DatasetPtr dataset = opened(box / std::to_string(static_cast<int>(packing)), bytes);
      VERIFY_ERROR(readAll(resolveValues(*dataset, {{"bad"}})), "bad.npy: ");
      QCOMPARE(realsOf(resolveValues(*dataset, {{"good"}})), (std::vector<double>{0, 1, 2}));
    }
  }

  void fiftySparseGibibytesOpenFromTheirIndexAlone() {
    const Sandbox box;
    TensorDict dict;
    dict.set({"x"}, concatenated({zeroBytesTensor(DType::Int64, {50 * kGiB / 8}), counting({3})}, DType::Int64));
    dict.set({"y"}, counting({2}));
    for (const char* name : {"x.tdz", "x.safetensors"}) {
      (void)runCopy(*inMemory(dict), {{}, box / name});
      rusage before{};
      rusage after{};
      ::getrusage(RUSAGE_SELF, &before);
      const DatasetPtr dataset = openDataset(box / name);
      ::getrusage(RUSAGE_SELF, &after);
      QVERIFY(after.ru_minflt + after.ru_majflt - before.ru_minflt - before.ru_majflt < 500 &&
              fileStatus(box / name)->allocatedBytes < 16 * kMiB);
      QCOMPARE(realsOf(resolveValues(*dataset, {{"x"}, "-4:"})), (std::vector<double>{0, 0, 1, 2}));
      QCOMPARE(realsOf(resolveValues(*dataset, {{"y"}})), (std::vector<double>{0, 1}));
    }
  }

  void aTensorclassCanBeWrittenAsAPlainDict() {
    const Sandbox box;
    VERIFY_CONTAINS(planCopy(*inMemory(everyKind()), {{}, box / "kept"}).caveats.warnings.at(0),
                    "only where lab.Sample is defined");
    const Outcome plain = runCopy(*inMemory(everyKind()), {{}, box / "plain", true});
    COMPARE_TEXT(structureOf(plain.result->root.at({"sample"})),
                 "[] dict [3]\nlabel tensor [3] int64\nmask value null\n");
    QCOMPARE(plain.plan.caveats.sentences(),
             std::vector<std::string>{"The copy does not keep tensorclasses: sample (lab.Sample)."});
  }
};

TDSCOPE_TEST(ArchiveTest);

}  // namespace tdscope::test

#include "archive_test.moc"
