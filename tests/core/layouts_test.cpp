#include "core/base/text.h"
#include "core/check/check.h"
#include "core/episodes/layouts/as_steps.h"
#include "core/episodes/saving/save_episodes.h"
#include "core/open/locate.h"
#include "core/open/open.h"
#include "core/views/subject.h"
#include "tests/support/step_fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class LayoutsTest : public QObject {
  Q_OBJECT

  static Tensor reals(const Shape& shape) { return counting(shape, DType::Float32); }
  static Tensor integers(const std::vector<std::int64_t>& values) { return tensorOf(values, DType::Int64); }

  /// Ten steps under the usual names, with these beside them.
  static TensorDict arraysWith(std::initializer_list<Entry> more) {
    TensorDict dict =
        groupOf({{"observations", reals({10, 3})}, {"actions", reals({10, 2})}, {"rewards", reals({10})}});
    for (const auto& [name, node] : more) dict.set({name}, node);
    return dict;
  }

  static TensorDict torchRlSteps(Slice rows, std::string_view done) {
    const Tensor flags = digitsOf(done, DType::Bool, Shape{std::ssize(done), 1});
    return groupOf({{"action", reals({10, 2})[{rows}]},
                    {"next", groupOf({{"reward", reals({10, 1})[{rows}]}, {"done", flags}, {"terminated", flags}})}});
  }

  static TensorDict minariEpisode(Slice rows, std::string_view terminations, std::string_view truncations) {
    return groupOf({{"observations", reals({11, 3})[{Slice{rows.start, *rows.stop + 1}}]},
                    {"actions", reals({10, 2})[{rows}]},
                    {"rewards", reals({10})[{rows}]},
                    {"terminations", digitsOf(terminations)},
                    {"truncations", digitsOf(truncations)}});
  }

  static TensorDict tianshou(std::string_view terminated, std::string_view truncated, std::int64_t size) {
    const TensorDict batch = groupOf({{"obs", reals({10, 3})},
                                      {"act", reals({10, 2})},
                                      {"rew", reals({10})},
                                      {"terminated", digitsOf(terminated)},
                                      {"truncated", digitsOf(truncated)}});
    return groupOf({{"_meta", batch}, {"_size", Value(size)}, {"_index", Value(3)}, {"maxsize", Value(10)}});
  }

  static TensorDict stableBaselines(std::int64_t cursor) {
    return groupOf({{"observations", reals({5, 2, 3})},
                    {"actions", reals({5, 2, 1})},
                    {"rewards", reals({5, 2})},
                    {"dones", digitsOf("0010011100", DType::Float32, Shape{5, 2})},
                    {"timeouts", digitsOf("0000010000", DType::Float32, Shape{5, 2})},
                    {"pos", Value(cursor)},
                    {"full", Value(false)}});
  }

  static TensorDict withEnds(const std::vector<std::int64_t>& ends) {
    return groupOf({{"data", groupOf({{"state", reals({10, 3})}, {"action", reals({10, 2})}, {"reward", reals({10})}})},
                    {"meta", groupOf({{"episode_ends", integers(ends)}})}});
  }

  static TensorDict storedAs(const QString& tag) {
    const std::string_view first = "0010000000";
    if (tag == "D4RL") return arraysWith({{"terminals", digitsOf(first)}, {"timeouts", digitsOf("0000001000")}});
    if (tag == "d3rlpy")
      return arraysWith({{"terminals", digitsOf(first, DType::Float32)},
                         {"episode_terminals", digitsOf("0010001000", DType::Float32)}});
    if (tag == "Dreamer")
      return groupOf({{"state", reals({10, 3})},
                      {"action", reals({10, 2})},
                      {"reward", reals({10})},
                      {"is_last", digitsOf("0010001000")},
                      {"is_terminal", digitsOf(first)}});
    if (tag == "episode_index") return arraysWith({{"episode_index", digitsOf("4445555666", DType::Int64)}});
    if (tag == "Diffusion Policy") return withEnds({3, 7, 10});
    if (tag == "robomimic") return demonstrations();
    if (tag == "Minari")
      return groupOf({{"episode_0", minariEpisode({0, 3}, "001", "000")},
                      {"episode_1", minariEpisode({3, 7}, "0000", "0001")},
                      {"episode_2", minariEpisode({7, 10}, "001", "000")}});
    if (tag == "d3rlpy 2") {
      TensorDict dict = groupOf({{"num_episodes", Value(3)}});
      for (int number = 0; const Slice& rows : {Slice{0, 3}, Slice{3, 7}, Slice{7, 10}}) {
        const std::string suffix = "_" + std::to_string(number);
        const TensorDict arrays = arraysWith({});
        for (const auto& [name, array] : arrays.entries()) dict.set({name + suffix}, (*array.as<Tensor>())[{rows}]);
        dict.set({"terminated" + suffix}, fullTensor(DType::Bool, {}, number++ == 1 ? 0 : 1));
      }
      return dict;
    }
    if (tag == "Tianshou") return tianshou("0000010000", "0000000001", 10);
    if (tag == "Tianshou, vector") {
      TensorDict dict = tianshou("0010000100", "0000100000", 8);
      dict.set({"_offset"}, integers({0, 5}));
      dict.set({"_lengths"}, integers({5, 3}));
      dict.set({"last_index"}, integers({0, 7}));
      return dict;
    }
    if (tag == "Stable-Baselines3") return stableBaselines(4);
    if (tag == "TorchRL state dict")
      return groupOf({{"_storage", groupOf({{"_storage", torchRlSteps({0, 10}, "0010001011")}, {"_len", Value(8)}})},
                      {"_writer", groupOf({{"_cursor", Value(8)}})}});
    if (tag == "TorchRL arrays") return torchRlSteps({0, 10}, "0010001000");
    if (tag == "TorchRL episodes") {
      return groupOf({{"0", torchRlSteps({0, 3}, "001")},
                      {"1", torchRlSteps({3, 7}, "0001")},
                      {"2", torchRlSteps({7, 10}, "000")}});
    }
    if (tag == "a group for each episode") {
      const auto group = [](Slice rows) {
        return groupOf({{"action", reals({10, 2})[{rows}]}, {"reward", reals({10})[{rows}]}});
      };
      return groupOf({{"traj_0", group({0, 3})}, {"traj_1", group({3, 7})}, {"traj_2", group({7, 10})}});
    }
    return arraysWith({{"done", digitsOf("0010001000")}});
  }

  /// "LENGTH:RETURN", and then the first two letters of the ending if that is wanted.
  static QStringList episodesOf(const Dataset& dataset, bool withEndings = true) {
    const EpisodeTable table(dataset, {}, nullptr, false, {});
    QStringList listed;
    for (std::size_t place = 0; place < table.all().episodes.size(); ++place) {
      const Episode episode = table.all().episodes[place];
      listed << QString("%1:%2").arg(episode.length).arg(episode.totalReturn) +
                    (withEndings ? asText(std::string(endingWord(episode.ending).substr(0, 2))) : "");
    }
    return listed;
  }

  static SavedEpisodes saveSome(const Dataset& dataset, const std::vector<std::size_t>& places, const std::string& path,
                                bool keepsLayout, bool allowsLoss = false) {
    const EpisodeSaving how{.keepsLayout = keepsLayout, .allowsLoss = allowsLoss, .dreamerVersion = 3};
    return saveEpisodes(EpisodeTable(dataset, {}, nullptr, false, {}).all(), places, path, how, {});
  }

 private slots:
  void listsAndSavesTheEpisodes_data() {
    QTest::addColumn<QString>("episodes");
    QTest::newRow("D4RL") << "3:3te 4:18tr 3:24un";
    QTest::newRow("d3rlpy") << "3:3te 4:18tr 3:24un";
    QTest::newRow("d3rlpy 2") << "3:3te 4:18tr 3:24te";
    QTest::newRow("Dreamer") << "3:3te 4:18tr 3:24un";
    QTest::newRow("episode_index") << "3:3do 4:18do 3:24do";
    QTest::newRow("Diffusion Policy") << "3:3do 4:18do 3:24do";
    QTest::newRow("robomimic") << "3:3te 4:18te 3:24tr";
    QTest::newRow("Minari") << "3:3te 4:18tr 3:24te";
    QTest::newRow("Tianshou") << "3:12te 4:30tr 3:3un";
    QTest::newRow("Tianshou, vector") << "2:3te 2:7tr 1:0cu 3:18te";
    QTest::newRow("Stable-Baselines3") << "2:2te 3:9tr 2:10te 1:7te";
    QTest::newRow("TorchRL state dict") << "3:3te 4:18te 1:7un";
    QTest::newRow("TorchRL arrays") << "3:3te 4:18te 3:24un";
    QTest::newRow("TorchRL episodes") << "3:3te 4:18te 3:24un";
    QTest::newRow("a group for each episode") << "3:3do 4:18do 3:24do";
    QTest::newRow("plain arrays") << "3:3do 4:18do 3:24un";
  }
  void listsAndSavesTheEpisodes() {
    QFETCH(QString, episodes);
    const QString tag = QTest::currentDataTag();
    const DatasetPtr stored = inMemory(storedAs(tag));
    const Dataset steps = stepsOf(*stored);
    COMPARE_TEXT(stepLayoutName(steps), tag.section(',', 0, 0));
    COMPARE_TEXT(episodesOf(*stored).join(' '), episodes);
    for (const Problem& problem : checkDataset(*stored))
      QVERIFY2(problem.severity != Severity::Error, problem.message.c_str());

    const Sandbox box;
    const QStringList all = episodesOf(*stored, false);
    const QStringList wanted{all[1], all[2]};
    const SavedEpisodes saved = saveSome(*stored, {1, 2}, box / "checkpoint", false);
    const DatasetPtr checkpoint = openDataset(box / "checkpoint");
    COMPARE_TEXT(stepLayoutName(*checkpoint), "TorchRL");
    QCOMPARE(episodesOf(*checkpoint).size(), saved.episodes);
    QCOMPARE(checkpoint->dict().tensor({"action"}).size(0), saved.steps);
    if (!steps.layout.roles && tag != "TorchRL arrays" && tag != "TorchRL episodes") return;
    const std::string own = suffixOfOwnLayout(steps).value_or("none");
    for (const std::string suffix : {".h5", ".npz", ".zarr", ""}) {
      if (suffix == ".npz" && steps.layout.name == "Tianshou") continue;  // its counters are attributes
      const std::string path = box / ("kept" + suffix);
      if (suffix == own) {
        QVERIFY(!losesData(saveSome(*stored, {1, 2}, path, true).caveats.losses));
      } else {
        (void)saveSome(*stored, {1, 2}, path, true, true);
      }
      const DatasetPtr kept = openDataset(locateDatasets(path, {}).paths.at(0));
      // A format with a batch size makes TorchRL's arrays plain TorchRL.
      QVERIFY2(stepLayoutName(stepsOf(*kept)) == steps.layout.name || tag == "TorchRL arrays", path.c_str());
      QVERIFY2(episodesOf(*kept, false) == wanted, path.c_str());
    }
  }

  void aCheckpointHasOnlyTheSourcesOwnTransitions() {
    const Sandbox box;
    const auto firstChannel = [&](const char* name, const Key& key) {
      return realsOf(resolveValues(*openDataset(box / name), {key, ":, 0"}));
    };
    QVERIFY(saveSome(*inMemory(storedAs("Minari")), {0}, box / "stored", false).caveats.sentences().empty());
    QCOMPARE(firstChannel("stored", {"observation"}), (std::vector<double>{0, 3, 6}));
    QCOMPARE(firstChannel("stored", {"next", "observation"}), (std::vector<double>{3, 6, 9}));
    VERIFY_CONTAINS(join(saveSome(*inMemory(storedAs("D4RL")), {0, 1}, box / "made", false).caveats.sentences(), " "),
                    "have no next observation: 1 step");
    QCOMPARE(firstChannel("made", {"next", "observation"}), (std::vector<double>{3, 6, 6, 12, 15, 18}));
    QCOMPARE(firstChannel("made", {"next", "terminated"}), (std::vector<double>{0, 0, 1, 0, 0, 0}));
    QCOMPARE(firstChannel("made", {"next", "truncated"}), (std::vector<double>{0, 0, 0, 0, 0, 1}));
  }

  void thePythonForACheckpointLoadsItInPlace() {
    const Sandbox box;
    TensorDict dict = storedAs("D4RL");
    dict.set({"task"}, Value(Json::Array(10, "lift"), DataRole::PerRow));
    COMPARE_TEXT(saveSome(*inMemory(dict), {0}, box / "texts", false).python("/a"),
                 "path = '/a'\nfrom torchrl.data import LazyMemmapStorage, ReplayBuffer\n"
                 "storage = LazyMemmapStorage(3, ndim=1, scratch_dir=path + '/storage', existsok=True)\n"
                 "buffer = ReplayBuffer(storage=storage)\nbuffer.loads(path)\n");
    QVERIFY(openDataset(box / "texts/storage")->dict().contains({"task"}));
  }

  void aFormatThatItsLibraryDoesNotLoadIsRefused() {
    const Sandbox box;
    VERIFY_ERROR(saveSome(*inMemory(storedAs("D4RL")), {0}, box / "a.zarr", true), "D4RL loads: end the name in .h5");
    VERIFY_ERROR(saveSome(*inMemory(storedAs("Minari")), {0}, box / "a.h5", true), "Minari loads: name a folder");
    VERIFY_ERROR(saveSome(*inMemory(storedAs("Stable-Baselines3")), {0}, box / "a.h5", true), "a TorchRL checkpoint");
    QVERIFY(listFolder(box.path()).empty());
  }

  void savingDemonstrationsCorrectsTheirTotalAndTheirLists() {
    TensorDict dict = demonstrations();
    dict.set({"data"}, dict.get({"data"}).withAttributes(attributesFrom({{"total", 10}, {"env", "Lift"}})));
    dict.set({"mask", "train"}, Value(Json::Array{"demo_0", "demo_2"}));
    const Sandbox box;
    (void)saveSome(*inMemory(dict), {1, 2}, box / "kept.hdf5", true);
    const DatasetPtr kept = openDataset(box / "kept.hdf5");
    QCOMPARE(kept->root.at({"data"}).attributes()->wholeNumber("total"), 7);
    COMPARE_TEXT(kept->root.at({"data"}).attributes()->find("env")->dump(), R"("Lift")");
    COMPARE_TEXT(kept->root.at({"mask", "train"}).as<Value>()->json->dump(), R"(["demo_2"])");
    QVERIFY(kept->dict().contains({"data", "demo_10"}) && !kept->dict().contains({"data", "demo_0"}));
  }

  void aVectorBufferIsSavedAsOneOfOneEnvironmentWithTheAttributesThatTianshouReads() {
    TensorDict dict = storedAs("Tianshou, vector");
    dict.set({"_meta", "rew"},
             dict.get({"_meta", "rew"}).withAttributes(attributesFrom({{"__data_type__", "ndarray"}})));
    dict.set({"_meta"}, dict.get({"_meta"}).withAttributes(attributesFrom({{"__data_type__", "Batch"}})));
    dict.set({"_indices"}, counting({10}));
    const Sandbox box;
    (void)saveSome(*inMemory(dict), {3}, box / "kept.h5", true);
    const DatasetPtr kept = openDataset(box / "kept.h5");
    QVERIFY(kept->root.at({"_meta", "rew"}).attributes());
    QCOMPARE(realsOf(kept->dict().tensor({"_lengths"})), std::vector<double>{3});
    QVERIFY(kept->root.at({"_meta"}).attributes() && !kept->dict().contains({"_meta", "__data_type__"}));
    QCOMPARE(realsOf(kept->dict().tensor({"_indices"})), (std::vector<double>{0, 1, 2}));
  }

  void groupsAreJoinedFromTheirFilesAndWhatDiffersIsNamed() {
    TensorDict dict = demonstrations();
    dict.set({"data", "demo_2", "force"}, reals({4}));
    const Sandbox box;
    const Dataset steps = stepsOf(*save(dict, box / "demos"));
    patchFile(box / "demos/data/demo_2/rewards.memmap", 0, bytesOf<float>({-1}));
    QCOMPARE(realsOf(resolveValues(steps, {{"rewards"}, "2:5"})), (std::vector<double>{2, -1, 4}));
    VERIFY_CONTAINS(describeUnreadContent(steps).at(0), "data/*/force");
  }

  void agentsAndWeightsAreNoEpisodes() {
    const TensorDict each = groupOf({{"action", reals({10, 2})}, {"reward", reals({10})}});
    QVERIFY(!timelineOf(*inMemory(groupOf({{"agent_0", each}, {"agent_1", each}}))));
    QVERIFY(!timelineOf(*inMemory(groupOf({{"0", groupOf({{"weight", reals({4, 4})}})}}))));
    QVERIFY(!timelineOf(*inMemory(steps())));
  }

  void theUserCanNameTheKeys() {
    Dataset dataset = *inMemory(groupOf({{"fin", digitsOf("0010001000")}, {"r", reals({10})}, {"seed", reals({2})}}));
    QVERIFY(!timelineOf(dataset));
    dataset.options.stepKeys = {.done = "fin", .reward = "r"};
    COMPARE_TEXT(episodesOf(dataset).join(' '), "3:3do 4:18do 3:24un");
  }

  void countersThatMakeNoSenseAreRefused() {
    VERIFY_ERROR(timelineOf(*inMemory(withEnds({7, 3, 10}))), "should rise");
    VERIFY_ERROR(timelineOf(*inMemory(withEnds({3, 11}))), "ends at 11, but no array is that long");
    VERIFY_ERROR(timelineOf(*inMemory(stableBaselines(6))), "do not fit 5 rows");
    VERIFY_ERROR(timelineOf(*inMemory(tianshou("0000000000", "0000000000", -1))), "do not fit 10 rows");
    TensorDict vector = storedAs("Tianshou, vector");
    vector.set({"last_index"}, integers({0, 70}));
    VERIFY_ERROR(timelineOf(*inMemory(vector)), "do not fit each other");
  }

  void axesAreNamedByTheLayoutAListAndTheUser() {
    TensorDict dict(DictTraits{{4, 2}});
    dict.set({"next", "done"}, fullTensor(DType::Bool, {4, 2, 1}, 0));
    for (const Key& key : {Key{"action"}, Key{"pose"}, Key{"next", "pose"}}) dict.set(key, reals({4, 2, 3}));
    dict.set({"joint_names"}, Value(Json::Array{"shoulder", "elbow", "wrist"}));
    Dataset dataset = *inMemory(dict);
    QCOMPARE(describeWithPictures(dataset, {{"action"}}).labels.whole,
             (std::vector<std::string>{"time", "env", "joint"}));
    COMPARE_TEXT(describeWithPictures(dataset, {{"action"}, ":, 1, ::-1"}).columnName(0), "env 1, wrist");
    COMPARE_TEXT(describeWithPictures(dataset, {{"action"}, ":, 1, 1"}).labels.held, "env 1, elbow");
    COMPARE_TEXT(describeWithPictures(dataset, {{"pose"}, ":, 0"}).columnName(1), "env 0, 1");
    dataset.options.names = {{{"pose"}, {"axis"}, {"x", "y", "z"}}};
    COMPARE_TEXT(describeWithPictures(dataset, {{"next", "pose"}, ":, 0"}).columnName(1), "env 0, y");
    dataset.root = dict.withTraits({.batchSize = {4, 2}, .names = {"tick", ""}});
    QCOMPARE(describeWithPictures(dataset, {{"pose"}}).labels.whole, (std::vector<std::string>{"tick", "env", "axis"}));
  }
};

TDSCOPE_TEST(LayoutsTest);

}  // namespace tdscope::test

#include "layouts_test.moc"
