#include "core/scan/kept_scans.h"

#include <sys/mman.h>

#include "core/base/installation.h"
#include "core/base/text.h"
#include "core/open/open.h"
#include "core/scan/executor.h"
#include "core/scan/scan_cache.h"
#include "core/scan/sealed_file.h"
#include "core/search/row_values.h"
#include "core/search/zones.h"
#include "core/tensor/copy.h"
#include "core/tensor/sources/derived.h"
#include "core/vocabulary/requests/grid.h"
#include "core/vocabulary/requests/histogram.h"
#include "core/vocabulary/requests/summaries.h"
#include "core/vocabulary/requests/top.h"
#include "tests/support/scan_fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class KeptScansTest : public QObject {
  Q_OBJECT

  /// Takes only scans whose results are known.
  struct NoReading final : ScanExecutor {
    bool wasAskedToRead = false;

    void run(ScanTasks tasks) override {
      for (const auto& task : tasks) {
        wasAskedToRead = task->cut().has_value() || wasAskedToRead;
        run(task->finish());
      }
    }
  };

  static Job reusing() { return Job().with({.options = {.reuses = true}}); }

  /// The largest value of the first leaf, and whether it is from a kept scan.
  static std::string largestIn(const std::string& path) {
    const Snapshot dataset = snapshotOf(path);
    const auto leaves = dataset.ask(LeafScanRequest{}, reusing());
    return formatScalar(leaves.at(0).distribution.statistics.finite.value().max) +
           (dataset.keptSince() ? " kept" : " read");
  }

  static void saveCounting(const std::string& path, std::int64_t count = 1000) {
    save(TensorDict({}, {{"x", counting({count})}}), path);
    backdate(path);
  }

  static std::string prepare(const std::string& path) {
    return errorOf([&] { return snapshotOf(path).ask(PrepareRequest{}); });
  }

  template <typename Request>
  static void compareWithNoScan(const std::string& path, const Request& request) {
    NoReading executor;
    const Snapshot dataset = snapshotOf(path);
    const auto answer = dataset.ask(request, Job().with({.options = {.reuses = true}, .executor = &executor}));
    QVERIFY2(!executor.wasAskedToRead, typeid(Request).name());
    QVERIFY2(dataset.keptSince() && bitsOf(answer) == bitsOf(snapshotOf(path).ask(request)), typeid(Request).name());
  }

  /// The share of an expression's values that `find` has to read.
  static double shareToRead(const std::string& path, const std::string& expression) {
    const DatasetPtr dataset = openDataset(path);
    KeptScans store(*dataset, false, {});
    const Tensor values = evaluateByRow(expression, *dataset).result.values;
    ScanContext context(*dataset, Job().with({.kept = &store}));
    const auto zones = keptZonesOf(context, values);
    const Ranges read = positionsOfZones(zones, [](const Bounds& bounds) { return bounds.mayBeTrue(); });
    return zones.empty() ? 1 : static_cast<double>(totalSize(read)) / static_cast<double>(values.elementCount());
  }

  static std::string randomTerm(Dice& dice, int depth) {
    const auto pick = [&](const std::vector<std::string>& all) {
      return all[static_cast<std::size_t>(dice.between(0, std::ssize(all) - 1))];
    };
    if (depth == 0)
      return pick({"observation", "next/reward", "wide[..., 1]", "max(wide)", "sum(wide)", "norm(wide)", "mean(wide)",
                   "min(wide[..., ::-1])"});
    const std::string term = randomTerm(dice, depth - 1);
    if (dice.between(0, 1) == 0) return pick({"abs", "sqrt", "log", "exp", "-"}) + "(" + term + ")";
    const std::string other = dice.between(0, 1) == 0 ? randomTerm(dice, 0) : pick({"0", "0.1", "-3", "1e30"});
    return "(" + term + pick({" + ", " - ", " * ", " / ", " < ", " >= ", " != ", " == ", " > ", " <= "}) + other + ")";
  }

 private slots:
  void init() {
    if (File::openFolder(Sandbox().path()).livesInMemory()) SKIP_OUTSIDE_CI("the temporary folder is on tmpfs");
    (void)manageCache({true});
  }

  void aPreparedDatasetIsShownWithNoScan() {
    const Sandbox box;
    Dice dice(22);
    const TensorDict dict = driftingSteps({70'000}, 9, 100, dice);
    for (const RowModel& rows : {RowModel{.filledRows = 70'000, .oldestRow = 41'003}, {.filledRows = 60'001}}) {
      const std::string path = box / std::to_string(*rows.filledRows);
      save(dict, path, rows);
      backdate(path);
      const Prepared prepared = snapshotOf(path).ask(PrepareRequest{});
      QCOMPARE(prepared.leaves, 6);
      const Selection wide{{"wide"}};
      compareWithNoScan(path, LeafScanRequest{});
      compareWithNoScan(path, LeafScanRequest{{}, false, 40});
      compareWithNoScan(path, StatisticsRequest{wide});
      compareWithNoScan(path, HistogramRequest{wide});
      compareWithNoScan(path, GridRequest{wide, {0, 70'000}, {0, 16}, 2000, 16, 16});
      compareWithNoScan(path, HeatmapRequest{{wide, {0, 70'000}, {0, 9}, 512, 512}});
      const Snapshot dataset = snapshotOf(path);
      QCOMPARE(dataset.ask(EpisodesRequest{}, reusing()).count, prepared.episodes.value());
      QVERIFY(dataset.keptSince());

      const Snapshot checked = snapshotOf(path);
      (void)checked.ask(CheckRequest{}, reusing());
      QVERIFY(!checked.keptSince());
    }
  }

  void theWindowFindsWhatACommandPrepared() {
    const Sandbox box;
    save(steps(), box / "data");
    backdate(box / "data");
    OpenOptions options{.derived = {"twice = action * 2"}};  // a leaf that is not mapped
    (void)snapshotOf(box / "data", options).ask(PrepareRequest{});
    options.asSteps = options.withSampler = true;
    const Snapshot listed = snapshotOf(box / "data", options);
    (void)listed.ask(EpisodesRequest{}, reusing());
    QVERIFY(listed.keptSince());
    const Snapshot scanned = snapshotOf(box / "data", options);
    (void)scanned.ask(StatisticsRequest{{{"twice"}}}, reusing());
    QVERIFY(scanned.keptSince());
  }

  void findAndTopSkipWhatCannotMatch() {
    const Sandbox box;
    Dice dice(23);
    const std::string path = box / "ring";
    save(driftingSteps({270'000}, 2, 100, dice), path, {.filledRows = 270'000, .oldestRow = 100'001});
    backdate(path);
    COMPARE_TEXT(prepare(path), "");
    for (const char* rare : {"isnan(wide)", "max(abs(wide)) > 1e6 and observation != 0", "wide[..., 0] * 2 > 3",
                             "collector/traj_ids == 5"})
      QVERIFY2(shareToRead(path, rare) < 0.01, rare);
    QCOMPARE(shareToRead(path, "observation % 2 > 0"), 1.0);

    const Snapshot dataset = snapshotOf(path);
    compareWithNoScan(path, StatisticsRequest{{{"wide"}}});
    for (int turn = 0; turn < 16; ++turn) {
      const std::string term = turn == 0 ? "collector/traj_ids" : randomTerm(dice, turn % 3);
      const TopRequest top{term, dice.between(1, 30), turn % 2 == 1};
      QVERIFY2(bitsOf(dataset.ask(top, reusing())) == bitsOf(dataset.ask(top)), term.c_str());
      const FindRequest find{term + " > " + std::to_string(dice.between(-3, 200)), 100};
      QVERIFY2(bitsOf(dataset.ask(find, reusing())) == bitsOf(dataset.ask(find)), find.expression.c_str());
    }
    QVERIFY(dataset.keptSince());
  }

  void boundsHoldEveryValue() {
    Dice dice(24);
    const std::array<double, 12> special{0, -0.0, 1, -1, 0.1, 1e-45, 1e-20, 3e38, -1e19, 700, INFINITY, NAN};
    for (int turn = 0; turn < 1500; ++turn) {
      const auto draw = [&](std::size_t count, DType dtype, const Shape& shape) {
        std::vector<double> values(count);
        for (double& value : values)
          value = dice.between(0, 3) == 0 ? special.at(static_cast<std::size_t>(dice.between(0, 11))) : dice.normal();
        return clone(castLazily(tensorOf(values, DType::Float64, shape), dtype));
      };
      const DType dtype = turn % 2 == 0 ? DType::Float32 : DType::Float64;
      TensorDict dict(DictTraits{{2}});
      dict.set({"observation"}, draw(2, dtype, {2}));
      dict.set({"next", "reward"}, draw(2, DType::Float32, {2}));
      dict.set({"wide"}, draw(6, dtype, {2, 3}));
      const std::string term = randomTerm(dice, turn % 4);
      const Tensor values = evaluateByRow(term, *inMemory(dict)).result.values;
      const BoundsOfRun boundsOf = boundsOfComputed(values, [](const Tensor& input) -> BoundsOfRun {
        Extremes all;
        for (const double value : realsOf(input)) all.add(value);
        return [all](Range) { return Bounds::of(all); };
      });
      const Bounds bounds = boundsOf ? boundsOf({0, 2}) : Bounds();
      for (const double value : realsOf(values))
        QVERIFY2(std::isnan(value) ? bounds.mayBeNan : value >= bounds.low && value <= bounds.high, term.c_str());
    }
  }

  void aWriteThroughAMappingGivesNoStaleAnswer() {
    const Sandbox box;
    saveCounting(box / "data");
    const File file = File::openToChange(box / "data/x.memmap");
    auto* values =
        static_cast<std::int64_t*>(::mmap(nullptr, 8000, PROT_READ | PROT_WRITE, MAP_SHARED, file.descriptor(), 0));
    const auto unmap = qScopeGuard([&] { ::munmap(values, 8000); });
    // The page is dirty from here on, so later writes would move no time.
    values[0] = 5000;
    VERIFY_CONTAINS(prepare(box / "data"), "x.memmap: no scan of it can be kept, since it may still be being written");
    backdate(box / "data");
    COMPARE_TEXT(prepare(box / "data"), "");
    COMPARE_TEXT(largestIn(box / "data"), "5000 kept");
    values[0] = 6000;
    COMPARE_TEXT(largestIn(box / "data"), "6000 read");
  }

  void aChangeThatKeepsSizeAndTimeIsSeen() {
    const Sandbox box;
    saveCounting(box / "data");
    COMPARE_TEXT(prepare(box / "data"), "");
    const Snapshot old = snapshotOf(box / "data");
    const auto time = std::filesystem::last_write_time(box / "data/x.memmap");
    awaitNextFileTime();
    patchFile(box / "data/x.memmap", 0, bytesOf(std::vector<std::int64_t>{7000}));
    std::filesystem::last_write_time(box / "data/x.memmap", time);
    COMPARE_TEXT(largestIn(box / "data"), "7000 read");
    VERIFY_CONTAINS(errorOf([&] { return old.ask(PrepareRequest{}); }), "has changed since it was opened");
  }

  void aFileThatTheDatasetRefersToCounts() {
    const Sandbox box;
    const std::string header = R"({"x":{"dtype":"U8","shape":[2],"data_offsets":[0,2]}})";
    const auto writeShard = [&](const char* values) {
      writeFile(box / "one.safetensors", std::string(bytesOf(std::vector{header.size()})) + header + values);
      backdate(box / "one.safetensors");
    };
    const std::string index = box / "model.safetensors.index.json";
    writeFile(index, "{\"weight_map\":{\"x\":\"one.safetensors\"}}");
    backdate(index);
    writeShard("AB");
    COMPARE_TEXT(prepare(index), "");
    COMPARE_TEXT(largestIn(index), "66 kept");
    awaitNextFileTime();
    writeShard("AC");
    COMPARE_TEXT(largestIn(index), "67 read");
  }

  void nothingIsKeptForTmpfs() {
    const Sandbox box("/dev/shm");
    saveCounting(box / "data");
    VERIFY_CONTAINS(prepare(box / "data"), "it is on tmpfs");
    QCOMPARE(manageCache({}).bytes, 0);
  }

  void aLongScanIsKeptAndADamagedOneIsRebuilt() {
    const Sandbox box;
    writeFile(box / "data/meta.json", "{\"x\":{\"dtype\":\"torch.uint8\",\"shape\":[40000000]},\"shape\":[]}");
    writeSparseFile(box / "data/x.memmap", 40'000'000);
    patchFile(box / "data/x.memmap", 99, "A");
    backdate(box / "data");
    COMPARE_TEXT(largestIn(box / "data"), "65 read");
    const std::string folder = keptFolderOf(box / "data");
    const std::string entry = folder + "/" + listFolder(folder).at(0);
    const std::string whole = readFile(entry);
    for (std::size_t at = 0; at < whole.size(); at += 13) {
      COMPARE_TEXT(largestIn(box / "data"), "65 kept");
      writeFile(entry, at % 2 == 0 ? whole.substr(0, at)
                                   : whole.substr(0, at) + static_cast<char>(~whole[at]) + whole.substr(at + 1));
      COMPARE_TEXT(largestIn(box / "data"), "65 read");
    }
    QCOMPARE(listFolder(box / "data").size(), 2U);
  }

  void theLeastRecentlyUsedGoesFirst() {
    const Sandbox box;
    const std::vector<std::uint8_t> noise = Dice(1).bytes(600'000);
    for (const char* name : {"old", "new"}) {
      writeSealed(keptFolderOf(box / name) + "/entry", bytesOf(noise));
      if (name[0] == 'o') backdate(keptFolderOf(box / name));
    }
    saveCounting(box / "data");
    qputenv("TDSCOPE_CACHE_MIB", "1");
    const auto restore = qScopeGuard([] { qunsetenv("TDSCOPE_CACHE_MIB"); });
    COMPARE_TEXT(prepare(box / "data"), "");
    QVERIFY(!fileStatus(keptFolderOf(box / "old") + "/entry"));
    QCOMPARE(manageCache({}).datasets, 2);
    QCOMPARE(manageCache({true, box / "data"}).datasets, 1);
    VERIFY_CONTAINS(errorOf([] { return keptFolderOf(parentPath(cacheFolder())); }),
                    "the cache lies within the dataset");
  }

  /// If this fails, what is kept has another form: raise kKeptFormat, and then note the new digests here.
  void theFormatIsThatOfItsVersion() {
    const Sandbox box;
    TensorDict dict(DictTraits{{300'000}});
    dict.set({"next", "done"}, castLazily(counting({300'000}), DType::Bool));
    save(dict, box / "data", {.filledRows = 290'000});
    backdate(box / "data");
    COMPARE_TEXT(prepare(box / "data"), "");
    std::vector<std::string> forms;
    for (const std::string& name : listFolder(keptFolderOf(box / "data"))) {
      const std::string entry = readSealed(keptFolderOf(box / "data") + "/" + name).value();
      ArchiveReader fields(entry);
      (void)fields.read<std::array<std::string, 2>>();  // what it is of, and the stamps
      (void)fields.read<std::int64_t>();                // when it was made
      const auto result = fields.read<std::string>();
      forms.push_back(digestOf(result).substr(0, 6));
    }
    std::ranges::sort(forms);
    COMPARE_TEXT(std::to_string(kKeptFormat) + ": " + join(forms, " "), "3: 04faea 2e2fdd 71c1d5 c0e5d3 d6dfe3");
  }
};

TDSCOPE_TEST(KeptScansTest);

}  // namespace tdscope::test

#include "kept_scans_test.moc"
