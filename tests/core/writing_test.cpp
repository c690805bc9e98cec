// What every output has in common, and what the libraries that load one need of it.

#include <fmt/format.h>

#include <QRegularExpression>

#include <mutex>

#include "core/actions/export.h"
#include "core/actions/like.h"
#include "core/actions/move.h"
#include "core/actions/save_copy.h"
#include "core/episodes/saving/save_episodes.h"
#include "core/open/locate.h"
#include "core/open/open.h"
#include "core/search/save_rows.h"
#include "core/tensor/file_filler.h"
#include "core/tensor/sources/source_views.h"
#include "tests/support/file_times.h"
#include "tests/support/step_fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class WritingTest : public QObject {
  Q_OBJECT

  using Reals = std::vector<double>;

  static Reals valuesIn(const std::string& path, const char* key, const OpenOptions& options = {}) {
    return realsOf(resolveValues(*openDataset(locateDatasets(path, {}).paths.at(0), {}, options), {parseKey(key)}));
  }

  static SavedEpisodes saveAt(const Dataset& dataset, const std::vector<std::size_t>& places, const std::string& path,
                              const EpisodeSaving& how = {}) {
    return saveEpisodes(EpisodeTable(dataset, {}, nullptr, false, {}).all(), places, path, how, {});
  }

  /// The ten steps as a checkpoint with a prioritized sampler.
  static DatasetPtr checkpointAt(const std::string& path, std::int64_t length, std::int64_t cursor) {
    (void)save(steps(), path + "/storage", {.filledRows = length});
    writeFile(path + "/writer/metadata.json",
              Json().add("cursor", cursor).add("write_count", length + cursor % length).dump());
    writeFile(path + "/buffer_metadata.json", R"({"batch_size": 4})");
    writeFile(path + "/sampler/sumtree.memmap", bytesOf(Reals(10, 2)));
    backdate(path);
    return openDataset(path);
  }

  /// Two episodes of three rows, whose actions are these digits.
  static DatasetPtr dreamerWith(std::string_view actions) {
    return inMemory(groupOf({{"position", counting({6}, DType::Float32)},
                             {"action", digitsOf(actions, DType::Float32)},
                             {"reward", digitsOf("056078", DType::Float32)},
                             {"is_first", digitsOf("100100")},
                             {"is_last", digitsOf("001001")},
                             {"is_terminal", digitsOf("001000")}}));
  }

  /// A chunk as Dreamer 3 names it. A row's reward and action are its position, and `flags` has 1 where an episode
  /// starts and 2 where it terminates.
  static void addChunk(const std::string& path, std::string_view positions, std::string_view flags) {
    const auto where = [&](char digit) {
      std::string digits(flags);
      for (char& each : digits) each = each == digit ? '1' : '0';
      return digitsOf(digits);
    };
    const Tensor values = digitsOf(positions, DType::Float32);
    (void)runCopy(*inMemory(groupOf({{"position", values},
                                     {"action", values},
                                     {"reward", values},
                                     {"is_first", where('1')},
                                     {"is_last", where('2')},
                                     {"is_terminal", where('2')}})),
                  {{}, fmt::format("{}-{}.npz", path, positions.size())});
  }

  /// A job during whose first `times` copies the file gets another first byte.
  static Job jobThatChanges(const std::string& file, const Sandbox& box, int times) {
    struct State {
      std::mutex mutex;
      std::string lastStage;
      int changes = 0;
    };
    return Job({}, [file, &box, times, state = std::make_shared<State>()](double) {
      const std::lock_guard lock(state->mutex);
      const std::string stage = listFolder(box.path()).front();
      if (stage[0] != '.' || stage == state->lastStage || state->changes == times) return;
      state->lastStage = stage;
      patchFile(file, 0, std::string(1, static_cast<char>(++state->changes)));
    });
  }

 private slots:
  void theSuffixChoosesTheFormatForEveryAction() {
    const Sandbox box;
    const DatasetPtr source = inMemory(steps());
    for (const auto& [suffix, format] : {std::pair(".HDF5", "HDF5 file"),
                                         {".npz", "npz archive"},
                                         {".tdz", "tdz archive"},
                                         {".v2", "memmap folder"}}) {
      COMPARE_TEXT(runCopy(*source, {{}, box / "copy" + suffix}).result->format, format);
      COMPARE_TEXT(runMove(*source, {.device = "disk:" + box / "moved" + suffix}).result->format, format);
      const Outcome like = runLike(*source, {.destination = box / "like" + suffix});
      QVERIFY(like.result->format == format && like.plan.contradictions().empty());
      QCOMPARE(valuesIn(box / "like" + suffix, "action"), Reals(10));
    }
    (void)exportValues(*source, {{{"action"}, "8:"}, box / "leaf.h5"});
    QCOMPARE(valuesIn(box / "leaf.h5", "action"), (Reals{8, 9}));
    VERIFY_ERROR(runCopy(*source, {{}, box / "x.pt"}), "does not write that format; name a folder, or end the name in");
    VERIFY_ERROR(runCopy(*source, {{}, box / "x.npy"}), "holds one leaf");
  }

  void anExportOfARingIsOldestFirstUnlessItsRowsAreNamed() {
    const Sandbox box;
    const DatasetPtr ring = save(steps(), box / "ring", {.filledRows = 10, .oldestRow = 7});
    backdate(box / "ring");
    VERIFY_CONTAINS(exportValues(*ring, {{{"action"}}, box / "all.npy"}).caveats.sentences().at(0),
                    "row 7 becomes row 0");
    QCOMPARE(valuesIn(box / "all.npy", "all"), (Reals{7, 8, 9, 0, 1, 2, 3, 4, 5, 6}));
    (void)exportValues(*ring, {{{"action"}, "6:9"}, box / "some.npy"});
    QCOMPARE(valuesIn(box / "some.npy", "some"), (Reals{6, 7, 8}));
  }

  void aBufferInATreeKeepsItsRowsWhereItsCountersSayOrIsPutInOrder() {
    const Sandbox box;
    const TensorDict buffer =
        groupOf({{"_meta", groupOf({{"rew", counting({4})}})}, {"_size", Value(4)}, {"_index", Value(3)}});
    const DatasetPtr source = save(groupOf({{"buffer", buffer}}), box / "run");
    backdate(box / "run");
    (void)runCopy(*source, {{{{"buffer"}}}, box / "whole.h5"});
    QCOMPARE(valuesIn(box / "whole.h5", "_meta/rew"), (Reals{0, 1, 2, 3}));
    (void)runCopy(*source, {{{{"buffer", "_meta"}}}, box / "steps.h5"});
    QCOMPARE(valuesIn(box / "steps.h5", "rew"), (Reals{3, 0, 1, 2}));
  }

  void aCopyOfACheckpointIsOneWithItsCapacityAndItsSampler() {
    const Sandbox box;
    const DatasetPtr source = checkpointAt(box / "part", 4, 4);
    QCOMPARE(runCopy(*source, {{}, box / "copy"}).plan.caveats.sentences(), std::vector<std::string>());
    for (const char* file : {"/writer/metadata.json", "/buffer_metadata.json", "/sampler/sumtree.memmap"})
      COMPARE_TEXT(readFile(box / "copy" + file), readFile(box / "part" + file));
    QCOMPARE(valuesIn(box / "copy", "action", {.rowChoice = kWholeCapacity}), (Reals{0, 1, 2, 3, 0, 0, 0, 0, 0, 0}));
    QVERIFY(openDataset(box / "copy")->rows == source->rows);
  }

  void aLargerCapacityPutsTheCursorAfterTheNewestRow() {
    const Sandbox box;
    const DatasetPtr source = checkpointAt(box / "ring", 10, 7);
    VERIFY_ERROR(runCopy(*source, {.destination = box / "copy", .capacity = 1000}), "the state of the sampler");
    VERIFY_ERROR(runCopy(*source, {.destination = box / "copy", .capacity = 9}),
                 "a capacity of 9 cannot hold 10 steps");
    VERIFY_ERROR(runCopy(*source, {.destination = box / "copy.h5", .capacity = 20}), "only a checkpoint");
    const Outcome outcome = runCopy(*source, {.destination = box / "copy", .allowsLoss = true, .capacity = 1000});
    QCOMPARE(outcome.result->dict().batchSize(), Shape{1000});
    QCOMPARE(valuesIn(box / "copy", "action"), (Reals{7, 8, 9, 0, 1, 2, 3, 4, 5, 6}));
    QCOMPARE(Json::parse(readFile(box / "copy/writer/metadata.json")).wholeNumber("cursor"), 10);
  }

  void aSourceThatChangesIsCopiedAgainAndThenRefused() {
    const Sandbox box;
    const DatasetPtr source = save(steps(), box / "data");
    const std::string file = box / "data/action.memmap";
    QVERIFY(runCopy(*source, {{}, box / "calm"}, jobThatChanges(file, box, 1)).plan.caveats.losses.empty());
    QCOMPARE(readFile(box / "calm/action.memmap"), readFile(file));
    VERIFY_ERROR(runCopy(*source, {{}, box / "restless"}, jobThatChanges(file, box, 100)), "changed meanwhile");
    QCOMPARE(listFolder(box.path()), (std::vector<std::string>{"calm", "data"}));
    const Outcome allowed =
        runCopy(*source, {.destination = box / "restless", .allowsLoss = true}, jobThatChanges(file, box, 100));
    QVERIFY(losesData(allowed.plan.caveats.losses));
  }

  void episodesAreSavedFromAChangedSourceOnlyIfTheyAreStillThere() {
    const Sandbox box;
    TensorDict dict = steps();
    dict.set({"next", "done"}, digitsOf("0001000001", DType::Bool, Shape{10, 1}));
    const EpisodeTable table(*save(dict, box / "data"), {}, nullptr, false, {});
    awaitNextFileTime();
    patchFile(box / "data/next/done.memmap", 6, "\1");
    QCOMPARE(saveEpisodes(table.all(), {0}, box / "first", {}, {}).steps, 4);
    VERIFY_ERROR(saveEpisodes(table.all(), {1}, box / "second", {}, {}), "changed meanwhile");
  }

  void foundRowsAreSavedFromAChangedSourceOnlyIfTheyStillMatch() {
    const Sandbox box;
    const DatasetPtr source = save(steps(), box / "data");
    const auto saveWhere = [&](const char* expression, const std::string& path) {
      const FoundRows found = findRows(*inMemory(steps()), {expression, kMostFoundRows});
      return saveFoundRows(*source, {.found = found, .destination = path, .expression = expression});
    };
    awaitNextFileTime();
    patchFile(box / "data/action.memmap", 0, "\x63");
    QVERIFY(saveWhere("action > 7", box / "late").losses.empty());
    QCOMPARE(valuesIn(box / "late", "action"), (Reals{8, 9}));
    VERIFY_ERROR(saveWhere("action < 2", box / "early"), "changed meanwhile");
    QCOMPARE(listFolder(box.path()), (std::vector<std::string>{"data", "late"}));
  }

  void aMemberWithTheWrongCrcStopsACopyThatReadsIt_data() {
    QTest::addColumn<QString>("name");
    QTest::newRow("npz") << "data.npz";
    QTest::newRow("tdz") << "data.tdz";
  }
  void aMemberWithTheWrongCrcStopsACopyThatReadsIt() {
    QFETCH(QString, name);
    const Sandbox box;
    const std::string path = box / name.toStdString();
    const Tensor action = resolveValues(*runCopy(*inMemory(steps()), {{}, path}).result, {{"action"}});
    patchFile(path, action.storage().fileByteOffset + action.layout().byteOffset, "\x63");
    backdate(box.path());
    const DatasetPtr source = openDataset(path);
    VERIFY_ERROR(runCopy(*source, {{}, box / "copy"}), "CRC");
    VERIFY_ERROR(exportValues(*source, {{{"action"}}, box / "action.npy"}), "CRC");
    QCOMPARE(listFolder(box.path()).size(), 1U);
    QVERIFY(runCopy(*source, {{{}, {{"pixels"}}}, box / "sound"}).plan.caveats.losses.empty());
  }

  void aTdzThatWasFilledThroughAMappingIsCopied() {
    const Sandbox box;
    const Tensor action =
        resolveValues(*runLike(*inMemory(steps()), {.destination = box / "a.tdz"}).result, {{"action"}});
    patchFile(box / "a.tdz", action.storage().fileByteOffset, "\x63");
    backdate(box.path());
    (void)runCopy(*openDataset(box / "a.tdz"), {{}, box / "copy"});
    QCOMPARE(valuesIn(box / "copy", "action").at(0), 99);
  }

  void plainDataKeepsEveryBitInArrays() {
    const Sandbox box;
    constexpr std::uint64_t kSeed = 0xFFFF'FFFF'FFFF'FFF1;
    TensorDict dict(DictTraits{.attributes = attributesFrom({{"seed", kSeed}, {"long", Reals(20'000, 0.5)}})});
    dict.set({"cut"}, Value(std::string("a\0b", 3)));
    const DatasetPtr copy = runCopy(*inMemory(dict), {{}, box / "a.h5"}).result;
    QCOMPARE(*copy->root.attributes()->get<std::uint64_t>("seed"), kSeed);
    QCOMPARE(copy->root.attributes()->get<Json::Array>("long")->size(), 20'000U);
    COMPARE_TEXT(*copy->root.at({"cut"}).as<Value>()->json->as<std::string>(), R"("a\u0000b")");
  }

  void dreamersRewardsAndInVersion2ItsActionsBelongToTheRowBefore() {
    const Sandbox box;
    for (const char* actions : {"012034", "120340"}) {
      const std::string path = box / actions;
      QVERIFY(saveAt(*dreamerWith(actions), {0, 1}, path).caveats.sentences().empty());
      QCOMPARE(valuesIn(path, "position"), (Reals{0, 1, 3, 4}));
      QCOMPARE(valuesIn(path, "next/position"), (Reals{1, 2, 4, 5}));
      QCOMPARE(valuesIn(path, "action"), (Reals{1, 2, 3, 4}));
      QCOMPARE(valuesIn(path, "next/reward"), (Reals{5, 6, 7, 8}));
      QCOMPARE(valuesIn(path, "next/terminated"), (Reals{0, 1, 0, 0}));
    }
    VERIFY_ERROR(saveAt(*dreamerWith("010020"), {0}, box / "unsure"), "--dreamer 2 or 3");
    (void)saveAt(*dreamerWith("010020"), {0}, box / "told", {.dreamerVersion = 2});
    QCOMPARE(valuesIn(box / "told", "action"), (Reals{1, 0}));
  }

  void anEpisodeGoesOnInTheChunkThatItsOwnNames_data() {
    QTest::addColumn<QString>("time");
    QTest::newRow("later") << "20270102T030003";
    QTest::newRow("the clock was set back") << "20270102T020000";
  }
  void anEpisodeGoesOnInTheChunkThatItsOwnNames() {
    QFETCH(QString, time);
    const Sandbox box;
    addChunk(box / "run/20270102T030001-a-c", "01", "10");
    addChunk(box / "run/20270102T030002-b-d", "56", "10");  // of another environment
    addChunk(box / "run/" + time.toStdString() + "-c-e", "2", "0");
    addChunk(box / "run/20270102T030004-d-f", "789", "100");  // which was reset
    addChunk(box / "run/20270102T030005-e-0", "34", "02");
    backdate(box / "run");
    const DatasetPtr source = openDataset(box / "run");
    QVERIFY(!losesData(saveAt(*source, {0, 1, 2}, box / "steps", {.dreamerVersion = 3}).caveats.losses));
    QCOMPARE(valuesIn(box / "steps", "position"), (Reals{0, 1, 2, 3, 5, 7, 8}));
    QCOMPARE(valuesIn(box / "steps", "next/reward"), (Reals{1, 2, 3, 4, 6, 8, 9}));
    QCOMPARE(valuesIn(box / "steps", "next/done"), (Reals{0, 0, 0, 1, 1, 0, 1}));
    (void)saveAt(*source, {0}, box / "own", {.keepsLayout = true, .dreamerVersion = 3});
    QCOMPARE(valuesIn(box / "own/" + listFolder(box / "own").at(0), "is_first"), (Reals{1, 0, 0, 0, 0}));
    QCOMPARE(findRows(*source, {"position == 3 and diff(position) == 1", 1}).count, 1);
  }

  void chunksWhoseNamesLeadInACircleKeepEveryRow() {
    const Sandbox box;
    addChunk(box / "run/20270102T030001-a-b", "01", "10");
    addChunk(box / "run/20270102T030002-b-a", "23", "00");
    addChunk(box / "run/20270102T030003-c-c", "45", "00");
    backdate(box / "run");
    (void)saveAt(*openDataset(box / "run"), {0, 1}, box / "steps", {.dreamerVersion = 3});
    QCOMPARE(valuesIn(box / "steps", "next/position"), (Reals{1, 2, 3, 5}));
  }

  void dreamerGetsFilesUnderTheNamesThatItParses() {
    const Sandbox box;
    const auto matches = [](const std::string& name, const char* pattern) {
      return QRegularExpression(QRegularExpression::anchoredPattern(pattern)).match(asText(name)).hasMatch();
    };
    (void)saveAt(*dreamerWith("012034"), {1, 0}, box / "two", {.keepsLayout = true});
    QVERIFY(matches(listFolder(box / "two").at(1), R"(\d{8}T\d{6}-[0-9a-f]{32}-2\.npz)"));
    QCOMPARE(valuesIn(box / "two", "action", {.asSteps = true}), (Reals{0, 3, 4, 0, 1, 2}));
    (void)saveAt(*dreamerWith("120340"), {1, 0}, box / "three", {.keepsLayout = true});
    QVERIFY(matches(listFolder(box / "three").at(0), R"(\d{8}T\d{6}F\d{6}-\w{22}-0{22}-6\.npz)"));
    QCOMPARE(valuesIn(box / "three", "stepid").back(), 5);
  }

  void minariGetsItsFolderWithRightTotalsAndABufferGetsItsInfos() {
    const Sandbox box;
    const auto episode = [](std::int64_t length, std::uint64_t seed) {
      return Node(groupOf({{"observations", Value(Json::Array(static_cast<std::size_t>(length) + 1, "seen"))},
                           {"actions", counting({length})},
                           {"rewards", counting({length})},
                           {"terminations", fullTensor(DType::Bool, {length}, 0)},
                           {"infos", groupOf({{"x", counting({length + 1})}})}}))
          .withAttributes(attributesFrom({{"id", 9}, {"seed", seed}}));
    };
    (void)runCopy(*inMemory(groupOf({{"episode_0", episode(2, 1)}, {"episode_1", episode(3, ~0ULL - 1)}})),
                  {{}, box / "all/data/main_data.hdf5"});
    writeFile(box / "all/data/metadata.json",
              R"({"total_episodes": 2, "total_steps": 5, "dataset_id": "a-v0", "author": "x"})");
    backdate(box / "all");
    const DatasetPtr source = openDataset(box / "all/data/main_data.hdf5");
    VERIFY_ERROR(saveAt(*source, {1}, box / "alone.hdf5", {.keepsLayout = true}), "name a folder");
    (void)saveAt(*source, {1}, box / "cut-v1", {.keepsLayout = true});
    const Json metadata = Json::parse(readFile(box / "cut-v1/data/metadata.json"));
    QVERIFY(metadata.wholeNumber("total_episodes") == 1 && metadata.wholeNumber("total_steps") == 3 &&
            metadata.find("author"));
    COMPARE_TEXT(*metadata.get<std::string>("dataset_id"), "cut-v1");
    COMPARE_TEXT(openDataset(box / "cut-v1/data/main_data.hdf5")->root.at({"episode_0"}).attributes()->dump(),
                 R"({"id":0,"seed":18446744073709551614})");
    (void)saveAt(*source, {1}, box / "buffer");
    QCOMPARE(valuesIn(box / "buffer", "next/infos/x"), (Reals{1, 2, 3}));
    QCOMPARE(valuesIn(box / "buffer", "next/truncated"), (Reals{0, 0, 1}));
    COMPARE_TEXT(openDataset(box / "buffer")->root.at({"next", "observation"}).as<Value>()->json->dump(),
                 R"(["seen","seen","seen"])");
  }

  void diffusionPolicyGetsZarr2InChunksOfRows() {
    const Sandbox box;
    const Tensor pictures = counting({9, 100'000}, DType::Float64);
    const DatasetPtr source = inMemory(
        groupOf({{"data", groupOf({{"img", pictures}, {"action", counting({9})}})},
                 {"meta", groupOf({{"episode_ends", digitsOf("249", DType::Int64)}, {"score", counting({3})}})}}));
    (void)saveAt(*source, {2, 0}, box / "a.zarr", {.keepsLayout = true});
    QCOMPARE(listFolder(box / "a.zarr/data/img"), (std::vector<std::string>{".zarray", "0.0", "1.0", "2.0", "3.0"}));
    QCOMPARE(fileStatus(box / "a.zarr/data/img/3.0")->byteSize, 1'600'000);
    QCOMPARE(valuesIn(box / "a.zarr", "meta/score"), (Reals{2, 0}));
    backdate(box.path());
    const Outcome copy = runCopy(*openDataset(box / "a.zarr"), {{}, box / "b.zarr"});
    QVERIFY(fileStatus(box / "b.zarr/.zgroup") && copy.plan.contradictions().empty());
    QCOMPARE(realsOf(resolveValues(*copy.result, {{"data", "img"}, ":, -1"})),
             realsOf(pictures[{IndexList{4, 5, 6, 7, 8, 0, 1}, -1}]));
  }

  void tianshousPrioritiesFollowTheirSteps() {
    const Sandbox box;
    const TensorDict meta = groupOf({{"rew", counting({4}, DType::Float64)}, {"done", digitsOf("0101")}});
    const DatasetPtr source =
        inMemory(groupOf({{"_meta", meta},
                          {"_size", Value(4)},
                          {"_insertion_idx", Value(2)},
                          {"_alpha", Value(0.5)},
                          {"weight", groupOf({{"_value", digitsOf("00005678", DType::Float64)}})}}));
    VERIFY_CONTAINS(saveAt(*source, {0, 1}, box / "a.h5", {.keepsLayout = true}).loading,
                    "PrioritizedReplayBuffer.load_hdf5");
    backdate(box.path());
    (void)saveAt(*openDataset(box / "a.h5"), {1}, box / "b.h5", {.keepsLayout = true});
    const DatasetPtr saved = openDataset(box / "b.h5");
    QCOMPARE(*saved->root.attributes()->get<double>("_alpha"), 0.5);
    COMPARE_TEXT(saved->root.at({"_meta", "rew"}).attributes()->dump(), R"({"__data_type__":"ndarray"})");
    (void)exportValues(*saved, {{{"weight"}}, box / "weight.bin"});
    QCOMPARE(valuesIn(box / "weight.bin", "_value"), (Reals{0, 11, 5, 6}));
  }

  void aDerivedEntryIsSavedAndNamingAKeyChangesNoOther() {
    const Sandbox box;
    (void)save(demonstrations(), box / "demos");
    backdate(box / "demos");
    const DatasetPtr source = openDataset(
        box / "demos", {}, {.derived = {"half = rewards / 2"}, .stepKeys = {.reward = "half"}, .asSteps = true});
    (void)saveAt(*source, {1}, box / "same.hdf5", {.keepsLayout = true});
    QCOMPARE(valuesIn(box / "same.hdf5", "data/demo_2/half"), (Reals{1.5, 2, 2.5, 3}));
    (void)saveAt(*source, {1}, box / "buffer");
    for (const char* key : {"half", "next/reward"}) QCOMPARE(valuesIn(box / "buffer", key), (Reals{1.5, 2, 2.5, 3}));
    QCOMPARE(valuesIn(box / "buffer", "rewards"), (Reals{3, 4, 5, 6}));
    QCOMPARE(valuesIn(box / "buffer", "dones"), (Reals{0, 0, 1, 1}));
    QVERIFY(openDataset(box / "buffer")->dict().contains({"next", "observation", "front"}));
  }

  void anEntryThatOnlySomeEpisodesHaveIsALossOfData() {
    const Sandbox box;
    TensorDict dict = demonstrations();
    dict.set({"data", "demo_0", "force"}, counting({3}));
    VERIFY_ERROR(saveAt(*inMemory(dict), {0}, box / "buffer"), "do not fit the steps: data/*/force");
    QVERIFY(!losesData(saveAt(*inMemory(dict), {0}, box / "same.h5", {.keepsLayout = true}).caveats.losses));
  }

  void longRunsAreWrittenWholeAtAnyOffset() {
    const Sandbox box("/var/tmp");  // a disk, where they bypass the page cache
    Dice dice(5);
    std::vector<PlacedTensor> placed;
    std::string wanted(3, '\0');
    for (const std::int64_t length : {9 * kMiB + 5, kMiB, std::int64_t{70}, 3 * kMiB - 1}) {
      const Tensor values = tensorOf(dice.bytes(length), DType::UInt8);
      placed.push_back(
          {concatenated({values, zeroBytesTensor(DType::UInt8, {100'001}), values}, DType::UInt8), std::ssize(wanted)});
      wanted += readBytes(placed.back().values.source(), 0, placed.back().values.byteSize());
    }
    const File file = File::create(box / "filled");
    file.resize(std::ssize(wanted));
    fillFile(file, placed, {});
    QVERIFY(readFile(box / "filled") == wanted);
  }
};

TDSCOPE_TEST(WritingTest);

}  // namespace tdscope::test

#include "writing_test.moc"
