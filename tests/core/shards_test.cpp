#include "core/cluster/shards.h"

#include "core/actions/sample.h"
#include "core/cluster/shard_order.h"
#include "core/vocabulary/requests/episodes.h"
#include "core/vocabulary/requests/exports.h"
#include "core/vocabulary/requests/find.h"
#include "core/vocabulary/requests/histogram.h"
#include "core/vocabulary/requests/kept.h"
#include "core/vocabulary/requests/profile.h"
#include "core/vocabulary/requests/scatter.h"
#include "core/vocabulary/requests/top.h"
#include "tests/support/scan_fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class ShardsTest : public QObject {
  Q_OBJECT

  /// Runs each shard in turn, on a dataset that it opens for itself, as another machine would.
  struct InTurn final : ShardRunner {
    std::function<void(std::size_t shard)> before = [](std::size_t) {};
    std::string ran;
    int rounds = 0;
    std::size_t mostShards = 0;

    std::map<std::size_t, std::string> run(const ShardRound& round, const Job& job) override {
      ++rounds;
      mostShards = std::max(mostShards, round.shards.size());
      std::map<std::size_t, std::string> causes;
      for (const std::size_t shard : round.shards) {
        ran += std::to_string(shard);
        causes[shard] = errorOf([&] {
          before(shard);
          round.keep(shard, runShard(round.order, shard, Job(job.stopToken())));
        });
      }
      return causes;
    }
    [[nodiscard]] std::int64_t leastBytes() const override { return 0; }

    [[nodiscard]] Job job(std::int64_t shards) { return Job().with({.options = {.shards = shards}, .runner = this}); }
  };

  template <typename Request>
  static void compareWithOneMachine(const std::string& path, const Request& request, std::int64_t shards,
                                    const OpenOptions& options = {}) {
    InTurn runner;
    const std::string shared = bitsOf(snapshotOf(path, options).ask(request, runner.job(shards)));
    QVERIFY2(shared == bitsOf(snapshotOf(path, options).ask(request)), typeid(Request).name());
    QVERIFY2(runner.rounds > 0 && runner.rounds <= 6, qPrintable(QString::number(runner.rounds)));
  }

  /// A product that passes 127 bits in the later episodes alone.
  static constexpr const char* kRoundedOnlyIfLarge = "(max(collector/traj_ids - 1152921504606846976) * 1000003) ** 4";

  static std::string episodeBits(const std::string& path, const OpenOptions& options, const Job& job) {
    const Snapshot dataset = snapshotOf(path, options);
    const FoundEpisodes found = dataset.ask(
        EpisodesRequest{{.columns = {"sum(wide)", "last(observation)", "std(wide)", kRoundedOnlyIfLarge}}}, job);
    std::string bits;
    for (std::int64_t first = 0; first < found.count; first += kEpisodesPerPage)
      bits += bitsOf(dataset.ask(
          EpisodePageRequest{found.list, placesIn({first, std::min(first + kEpisodesPerPage, found.count)})}));
    return bits;
  }

  static void saveFourLeaves(const std::string& path) {
    TensorDict dict;
    for (const char* name : {"a", "b", "c", "d"}) dict.set({name}, counting({1000}));
    save(dict, path);
  }

 private slots:
  void everyAnswerHasTheBitsOfOneMachine() {
    const Sandbox box;
    Dice dice(20);
    const std::string path = box / "ring";
    save(driftingSteps({50'000}, 24, 300, dice), path, {.filledRows = 50'000, .oldestRow = 31'007});
    const Selection inOrder{{"wide"}, "", RowChoice{.oldestFirst = true}};
    for (const std::int64_t shards : {2, 5}) {
      compareWithOneMachine(path, LeafScanRequest{.mostBins = 32}, shards);
      compareWithOneMachine(path, CheckRequest{}, shards);
      compareWithOneMachine(path, FindRequest{"wide > 1.1", 50, {"observation"}}, shards);
      compareWithOneMachine(path, TopRequest{"wide", 40}, shards);
    }
    compareWithOneMachine(path, ProfileRequest{{{"wide"}}, {-1, {0.01, 0.5}, "observation > 0"}}, 3);
    compareWithOneMachine(path, TopRequest{"norm(wide)", 7, true}, 3);
    compareWithOneMachine(path, GridRequest{inOrder, {0, 50'000}, {0, 24}, 500, 24}, 3);
    compareWithOneMachine(path, HistogramRequest{inOrder}, 3);
    compareWithOneMachine(path, ScatterRequest{{inOrder, 0}, {inOrder, 1}}, 1);
  }

  void episodesAndStepChecksCrossTheEdges() {
    const Sandbox box;
    Dice dice(21);
    for (const auto& [batchSize, longest, timeAxis] :
         {std::tuple{Shape{30'000}, 9000, 0U}, {{30'000}, 3, 0U}, {{13'000, 3}, 2000, 0U}, {{5, 7000}, 3000, 1U}}) {
      const std::string path = box / (formatShape(batchSize) + std::to_string(longest));
      save(driftingSteps(batchSize, 2, longest, dice), path);
      const OpenOptions options{.oldestRow = timeAxis == 0 ? 4099 : 0, .timeAxis = timeAxis};
      const std::string expected = episodeBits(path, options, {});
      for (const std::int64_t shards : {2, 7}) {
        InTurn runner;
        QVERIFY2(episodeBits(path, options, runner.job(shards)) == expected, path.c_str());
        QVERIFY(runner.mostShards >= 2);
      }
      compareWithOneMachine(path, CheckRequest{}, 4, options);
    }
  }

  void theSampleIsReportedAndComparedAlike() {
    const Sandbox box;
    writeSample(box / "a");
    writeSample(box / "b");
    patchFile(box / "b/observation.memmap", 4000, "wrong");
    InTurn runner;
    (void)snapshotOf(box / "a").ask(ReportRequest{box / "shared.html"}, runner.job(3));
    (void)snapshotOf(box / "a").ask(ReportRequest{box / "alone.html"});
    QVERIFY(readFile(box / "shared.html") == readFile(box / "alone.html"));
    QVERIFY(runner.rounds <= 4);

    const Snapshot before = snapshotOf(box / "a");
    const DiffRequest request{before.service()->ask(OpenRequest{box / "b"}).opened.at(0).handle};
    const Differences found = before.ask(request, runner.job(3));
    QCOMPARE(found.list.size(), 1U);
    QVERIFY(bitsOf(found) == bitsOf(before.ask(request)));
  }

  void everyKindOfEntryIsScanned() {
    const Sandbox box;
    save(everyKind(), box / "kinds");
    compareWithOneMachine(box / "kinds", LeafScanRequest{{}, true}, 3);
    compareWithOneMachine(box / "kinds", CheckRequest{}, 3);
    const std::string header = "{'descr': '<i8', 'fortran_order': True, 'shape': (200000, 2), }";
    writeFile(box / "x.npy", std::string("\x93NUMPY\x01\x00\x76\x00", 10) + header +
                                 std::string(117 - header.size(), ' ') + "\n" +
                                 std::string(bytesOf(valuesOf<std::int64_t>(counting({400'000})))));
    compareWithOneMachine(box / "x.npy", FindRequest{"x % 65536 < 2", 9}, 3);
    // In none of the first shard's rows.
    for (const std::int64_t limit : {0, 9}) compareWithOneMachine(box / "x.npy", FindRequest{"x == 150000", limit}, 3);
  }

  void shardsHoldEqualWrittenBytes() {
    std::vector<WantedScan> scans{{"sparse", ScanCut::evenly({{0, 100}, {900'000, 900'300}}, 1'000'000, 10, kMiB)},
                                  {"dense", ScanCut::evenly({{0, 400}}, 400, 10, kMiB)}};
    QCOMPARE(shareOut(scans, 4).size(), 4U);
    std::array<double, 4> bytes{};
    for (const WantedScan& scan : scans) {
      for (const auto& [shard, parts] : scan.shares) bytes.at(shard) += scan.cut.bytesOf(parts);
    }
    for (const double each : bytes) QCOMPARE(each, 200.0 * kMiB);
  }

  void aShardThatKeepsFailingIsNamedAndOnlyItRunsAgain() {
    const Sandbox box;
    saveFourLeaves(box / "data");
    InTurn runner;
    runner.before = [](std::size_t shard) {
      if (shard == 2) throw Error(ErrorKind::Io, "the node is on fire");
    };
    const std::string error = errorOf([&] { return snapshotOf(box / "data").ask(LeafScanRequest{}, runner.job(4)); });
    VERIFY_CONTAINS(error, "shard 2 failed 3 times: the node is on fire. 3 of 4 shards are finished");
    COMPARE_TEXT(runner.ran, "012322");

    InTurn again;
    QVERIFY(bitsOf(snapshotOf(box / "data").ask(LeafScanRequest{}, again.job(4))) ==
            bitsOf(snapshotOf(box / "data").ask(LeafScanRequest{})));
    COMPARE_TEXT(again.ran, "2");
    QCOMPARE(LocalService().ask(CacheRequest{}).bytes, 0);
  }

  void aChangeBetweenShardsIsNoticed() {
    const Sandbox box;
    saveFourLeaves(box / "data");
    backdate(box / "data");
    const Snapshot dataset = snapshotOf(box / "data");
    InTurn runner;
    runner.before = [&](std::size_t shard) {
      writeFile(box / "data/train.log", "a log does not count");
      if (shard == 3) patchFile(box / "data/a.memmap", 0, "new");
    };
    VERIFY_CONTAINS(errorOf([&] { return dataset.ask(LeafScanRequest{}, runner.job(4)); }),
                    "a.memmap: changed while it was scanned");
    COMPARE_TEXT(runner.ran, "0123");

    InTurn again;
    (void)snapshotOf(box / "data").ask(LeafScanRequest{}, again.job(4));
    COMPARE_TEXT(again.ran, "0123");
    QCOMPARE(LocalService().ask(CacheRequest{true}).bytes, 0);
  }

  void whatNoOtherProcessCanOpenIsRefused() {
    const Sandbox box;
    saveFourLeaves(box / "data");
    const Snapshot whole = snapshotOf(box / "data");
    const Snapshot slice(whole.service(), whole.ask(ViewRequest{{{"a"}, ":5"}}));
    InTurn runner;
    VERIFY_CONTAINS(errorOf([&] { return slice.ask(CheckRequest{}, runner.job(2)); }), "only a whole dataset on disk");
    VERIFY_CONTAINS(errorOf([&] { return whole.ask(CheckRequest{}, runner.job(1001)); }), "1 to 1,000 shards");
    VERIFY_CONTAINS(errorOf([&] { return runShard(serialised(std::string("0.0.1-other")), 0, {}); }),
                    "is for tdscope 0.0.1-other");
  }
};

TDSCOPE_TEST(ShardsTest);

}  // namespace tdscope::test

#include "shards_test.moc"
