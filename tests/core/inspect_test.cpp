#include <cmath>

#include "core/actions/sample.h"
#include "core/check/check.h"
#include "core/compare/diff.h"
#include "core/container/apply.h"
#include "core/container/assign.h"
#include "core/container/batch.h"
#include "core/container/stacking.h"
#include "core/episodes/finder/episodes.h"
#include "core/open/open.h"
#include "core/search/save_rows.h"
#include "core/tensor/copy.h"
#include "core/tensor/create.h"
#include "core/tensor/sources/derived.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class InspectTest : public QObject {
  Q_OBJECT

  /// Steps of a batch size, with a reward of 1 each. `done` and `ids` have a digit for each, in C order.
  static TensorDict stepsOf(const Shape& batchSize, std::string_view done, std::string_view ids = {}) {
    const auto digits = [&](std::string_view text, DType dtype) {
      return clone(
          castLazily(tensorOf(std::vector<char>(text.begin(), text.end()), DType::UInt8, batchSize) - '0', dtype));
    };
    TensorDict dict(batchSize, {{"observation", fullTensor(DType::Float32, batchSize, 1)}});
    for (const char* name : {"observation", "reward"})
      dict.set({"next", name}, fullTensor(DType::Float32, batchSize, 1));
    for (const char* name : {"done", "terminated"}) dict.set({"next", name}, digits(done, DType::Bool));
    if (!ids.empty()) dict.set({"collector", "traj_ids"}, digits(ids, DType::Int64));
    return dict;
  }

  static QString episodesOf(const Dataset& dataset, bool byId = false) {
    const Steps steps(dataset);
    QStringList listed;
    const EpisodeList episodes = byId ? findEpisodes(steps) : findFragments(steps);
    for (std::size_t i = 0; i < episodes.size(); ++i) {
      const Episode episode = episodes[i];
      listed << asText(formatShape(steps.storedIndex(episode.pieces[0].first)) + std::to_string(episode.length) +
                       endingWord(episode.ending)[0]) +
                    (episode.mayLackStart ? "?" : "");
    }
    return listed.join(' ');
  }

  static QString seriousProblems(const Dataset& dataset) {
    QStringList listed;
    for (const Problem& problem : checkDataset(dataset)) {
      if (problem.severity != Severity::Note) listed << asText(formatKey(problem.key) + ": " + problem.message);
    }
    return listed.join('\n');
  }

  static QString differencesOf(const Node& before, const Node& after, Tolerance tolerance = {}) {
    QStringList listed;
    for (const Difference& each : diffDatasets({.root = before}, {.root = after}, tolerance)) {
      listed << asText(formatKey(each.key) + " " + std::string(changeWord(each.change))) +
                    (each.count > 0
                         ? QString(" %1 by %2 at ").arg(each.count).arg(each.largest) + asText(formatShape(each.first))
                         : "");
    }
    return listed.join("; ");
  }

 private slots:
  void episodesFollowRingsEnvironmentsIdsAndPadding() {
    QCOMPARE(episodesOf({.root = stepsOf({6}, "010010"), .rows = {.filledRows = 4}}), "[0]2t [2]2u");
    QCOMPARE(episodesOf({.root = stepsOf({6}, "010010"), .rows = {.filledRows = 6, .oldestRow = 3}}),
             "[3]2t? [5]3t [2]1u");
    QCOMPARE(episodesOf({.root = stepsOf({3, 2}, "100100")}), "[0, 0]1t [0, 1]2t [1, 0]2u [2, 1]1u");
    const Dataset flattened{.root = stepsOf({8}, "00000100", "11221122")};
    QCOMPARE(episodesOf(flattened), "[0]2c [2]2c [4]2t [6]2u");
    QCOMPARE(episodesOf(flattened, true), "[0]4t [2]4u");
    TensorDict padded = stepsOf({2, 3}, "010000");
    padded.set({"mask"}, stepsOf({2, 3}, "110111").tensor({"next", "done"}));
    QCOMPARE(episodesOf({.root = padded}), "[0, 0]2t [1, 0]3u");
  }

  void agentsHaveTheirOwnReturnsAndTheirFlagsEndNothing() {
    TensorDict dict = stepsOf({3}, "001", "123");
    dict.erase({"next", "reward"});
    dict.set({"next", "agents", "reward"}, counting({3, 2, 1}, DType::Float32));
    dict.set({"next", "agents", "done"}, counting({3, 2, 1}, DType::Bool));
    const EpisodeList episodes = findEpisodes(Steps({.root = dict}));
    QVERIFY(episodes.size() == 1 && episodes[0].totalReturn == 15 &&
            episodes[0].agentReturns == (std::vector<double>{6, 9}));
  }

  void theUserOverridesTheRowsAndTheKeys() {
    const Sandbox box;
    TensorDict dict = stepsOf({6}, "010010");
    dict.set({"end"}, stepsOf({6}, "001000").tensor({"next", "done"}));
    save(dict, box / "run");
    QCOMPARE(episodesOf(*openDataset(box / "run", {}, {.filledRows = 4, .stepKeys = {.done = "end"}})), "[0]3d [3]1u");
    QCOMPARE(episodesOf(*openDataset(box / "run", {}, {.oldestRow = 5})), "[5]3t? [2]3t");
    VERIFY_ERROR(openDataset(box / "run", {}, {.filledRows = 7}), "a length of 7 does not fit the batch size [6]");
  }

  void theLengthOfACopiedScratchFolderIsEstimated() {
    const Sandbox box;
    const TensorDict dict = stepsOf({50}, std::string(50, '0'));
    assign(dict, {Slice{37}}, dict[{Slice{37}}] * 0);
    const RowModel rows = save(dict, box / "run")->rows;
    QVERIFY(rows.filledRows == 37 && rows.isEstimated);
  }

  void foundRowsAreSavedInTheirOrder() {
    const Sandbox box;
    const FoundRows found{.count = 2, .batchSize = {5, 2}, .positions = {9, 1}};
    QVERIFY(saveFoundRows({.root = reshape(steps(), {5, 2})}, {found, box / "cut"}).sentences().empty());
    QCOMPARE(realsOf(openDataset(box / "cut")->dict().tensor({"action"})), (std::vector<double>{9, 1}));
  }

  void checkFindsOnlyTheSamplesPlantedNan() {
    const Sandbox box;
    writeSample(box / "sample", {});
    QCOMPARE(seriousProblems(*openDataset(box / "sample")), "next/reward: 1 NaN, first at [1337, 0]");
  }

  void checkNamesEachFaultAndItsFirstRowInTime() {
    TensorDict dict = stepsOf({6}, "010010");
    const RowModel ring{.filledRows = 6, .oldestRow = 3};
    QCOMPARE(seriousProblems({.root = dict, .rows = ring}), "");
    for (const std::int64_t row : {0, 4}) fill(dict.tensor({"next", "reward"})[{row}], NAN);
    for (const std::int64_t row : {1, 2, 5})
      fill(dict.tensor({"next", "observation"})[{row}], 9);  // 1 and 2 end episodes
    fill(dict.tensor({"next", "terminated"})[{0}], 1);
    writableBytes(dict.tensor({"next", "done"}))[4] = std::byte{2};
    dict.adopt("short", counting({5}));
    const QString found = seriousProblems({.root = dict, .rows = ring});
    for (const char* line : {"short: shape [5] does not start", "next/reward: 2 NaNs, first at [4]",
                             "next/done: 1 bool that is neither 0 nor 1, first at [4]",
                             "next/done: disagrees with terminated and truncated in 1 step, first at [0]",
                             "next/observation: differs from the following step's observation in 1 step, first at [5]"})
      VERIFY_CONTAINS(found, line);
  }

  void checkFindsStrayAndMissingFilesAndADatasetOfZeros() {
    const Sandbox box;
    save(everyKind(), box / "all");
    QCOMPARE(seriousProblems(*openDataset(box / "all")), "");
    QFile::rename(asText(box / "all/x.memmap"), asText(box / "all/old.memmap"));
    const QString found = seriousProblems(*openDataset(box / "all"));
    QVERIFY2(found.startsWith("x: ") && found.contains("old.memmap is not in the metadata"), qPrintable(found));
    VERIFY_CONTAINS(seriousProblems({.root = stepsOf({2}, "00") * 0}), "every value of every leaf is zero");
  }

  void diffFindsKeysShapesDTypesAndValues() {
    QCOMPARE(differencesOf(everyKind(), everyKind()), "");
    QCOMPARE(differencesOf(steps(), lazyStack(unbind(steps(), 0), 0)), "");
    TensorDict after = clone(steps());
    after.erase({"pixels"});
    after.set({"new"}, counting({10}));
    after.set({"action"}, counting({10}, DType::Float16));
    after.set({"next", "done"}, counting({10}, DType::Bool));
    fill(after.tensor({"observation"})[{2, 1}], 7.5);
    fill(after.tensor({"observation"})[{9, 0}], 30);
    QCOMPARE(differencesOf(steps(), after),
             "observation values 2 by 3 at [2, 1]; action dtype; pixels removed; next/done shape; new added");
    VERIFY_CONTAINS(differencesOf(steps(), after, {.absolute = 0.5}), "observation values 1 by 3 at [9, 0]");
    QVERIFY(differencesOf(steps(), after, {.relative = 0.1}).startsWith("action"));
  }

  void diffIsExactForLargeIntegersAndTakesNanAsEqual() {
    const auto of = [](const Tensor& x) { return TensorDict({}, {{"x", x}}); };
    QCOMPARE(differencesOf(of(tensorOf<std::int64_t>({1LL << 62}, DType::Int64)),
                           of(tensorOf<std::int64_t>({(1LL << 62) + 1}, DType::Int64))),
             "x values 1 by 1 at [0]");
    QCOMPARE(differencesOf(of(tensorOf<float>({NAN, INFINITY, 0, 1}, DType::Float32)),
                           of(tensorOf<float>({-NAN, INFINITY, -0.0F, NAN}, DType::Float32)), {9, 9}),
             "x values 1 by nan at [3]");
  }
};

TDSCOPE_TEST(InspectTest);

}  // namespace tdscope::test

#include "inspect_test.moc"
