#include <filesystem>

#include "core/base/installation.h"
#include "core/episodes/live/live.h"
#include "core/episodes/table/episode_table.h"
#include "core/vocabulary/results/write_rate.h"
#include "tests/support/step_fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class ReviewTest : public QObject {
  Q_OBJECT

  static EpisodeTable tableOf(const Dataset& dataset, const EpisodeQuery& query = {}) {
    return {dataset, query, nullptr, false, {}};
  }

  /// The places of those that are listed.
  static QString listed(const Dataset& dataset, const EpisodeQuery& query) {
    const EpisodeTable table = tableOf(dataset, query);
    QString places;
    for (std::int64_t row = 0; row < table.rowCount(); ++row) places += QString::number(table.placeAt(row));
    return places;
  }

  static std::string column(const std::string& definition) {
    const EpisodeTable table = tableOf(*inMemory(demonstrations()), {.columns = {definition}});
    std::string text = table.columnNames().at(0);
    for (std::size_t place = 0; place < 3; ++place) {
      const EpisodeSummary episode{.cells = {table.columns()[0]->cell(place)}};
      text += "|" + episode.describeCell(0);
    }
    return text;
  }

  static void note(const Dataset& dataset, std::size_t place, const std::string& text) {
    tableOf(dataset).review().mark({place}, std::nullopt, text, {});
  }

  /// The note of each episode, or "-".
  static std::string notesOf(const Dataset& dataset) {
    const EpisodeTable table = tableOf(dataset);
    const auto marks = table.review().marks();
    std::string notes;
    for (std::size_t place = 0; place < table.all().episodes.size(); ++place)
      notes += marks->contains(place) ? marks->at(place).note : "-";
    return notes;
  }

  static QString everythingIn(const EpisodeTable& table) {
    QString text;
    for (std::size_t place = 0; place < table.all().episodes.size(); ++place) {
      const Episode each = table.all().episodes[place];
      text += QString("%1+%2=%3 ").arg(each.first()).arg(each.length).arg(each.totalReturn) +
              asText(std::string(endingWord(each.ending))) + (each.mayLackStart ? "?" : "");
      for (const auto& added : table.columns()) text += " " + asText(added->cell(place).dump());
      text += '\n';
    }
    return text;
  }

 private slots:
  /// Marks follow their data, which these tests share.
  void init() { std::filesystem::remove_all(stateFolder() + "/marks"); }

  void columnsTakeAValueOverEachEpisode() {
    COMPARE_TEXT(column("peak = max(abs(actions - 6))"), "peak|6|7|13");
    COMPARE_TEXT(column("sum(rewards)"), "sum_rewards|3|18|24");
    COMPARE_TEXT(column("mean(actions)"), "mean_actions|2.5|9.5|16.5");
    COMPARE_TEXT(column("first(rewards)"), "first_rewards|0|3|7");
    COMPARE_TEXT(column("last(actions[..., 0])"), "last_actions|4|12|18");
    COMPARE_TEXT(column("success = any(dones == 1)"), "success|1|1|0");
    COMPARE_TEXT(column("all(rewards > 0)"), "all_rewards|0|1|1");
    COMPARE_TEXT(column("length = min(actions) + max(actions)"), "length_2|5|19|33");
    COMPARE_TEXT(column("x = 2 * sum(rewards) / sum(rewards > -1)"), "x|2|9|16");
    COMPARE_TEXT(column("std(rewards)"), "std_rewards|0.816497|1.11803|0.816497");
    COMPARE_TEXT(column("std(actions)"), "std_actions|1.70783|2.29129|1.70783");
    COMPARE_TEXT(column("x = norm(rewards) ** 2"), "x|5|86|194");
    COMPARE_TEXT(column("x = argmax(rewards) + 10 * argmin(abs(rewards - 4))"), "x|22|13|2");
    COMPARE_TEXT(column("x = last(rewards) - first(rewards)"), "x|2|3|2");
    COMPARE_TEXT(column("x = sum(max(actions))"), "x|9|40|51");
    COMPARE_TEXT(column("x = sum(rewards > mean(rewards))"), "x|1|2|1");
    COMPARE_TEXT(column("x = rewards - min(rewards)"), "x|2|3|2");
    VERIFY_ERROR(column("sum(rewards)[0]"), "does not vary by step");
    COMPARE_TEXT(column("task"), "task|lift the cup|push the cup|lift the box");
    VERIFY_ERROR(column("sum(task)"), "only the first or the last");
    VERIFY_ERROR(column("max(reword)"), "reword");
    VERIFY_ERROR(column("1 + 2"), "does not vary by step");
  }

  void filtersByNumbersAndText() {
    const auto where = [](const char* filter) {
      return listed(*inMemory(demonstrations()), {.columns = {"task"}, .filter = filter});
    };
    COMPARE_TEXT(where("return > 3 and terminated"), "1");
    COMPARE_TEXT(where("contains(task, 'cup') and length == 3"), "0");
    COMPARE_TEXT(where(R"(task != "push the cup")"), "02");
    COMPARE_TEXT(where("task == 'return > 0'"), "");
    COMPARE_TEXT(where("'push' in task and len(task) == 12"), "1");
    COMPARE_TEXT(where("task in ['push the cup', 'other']"), "1");
    VERIFY_ERROR(where("length == 'long'"), "long: no such key");
    VERIFY_ERROR(where("reward > 0"), "reward");
  }

  void nanIsNeverTheBestAndTiesStayInOrder() {
    TensorDict dict(DictTraits{{5}});
    dict.set({"next", "done"}, digitsOf("11111"));
    dict.set({"next", "reward"}, tensorOf<float>({2, std::nanf(""), -1, 2, HUGE_VALF}, DType::Float32));
    const DatasetPtr dataset = inMemory(dict);
    COMPARE_TEXT(listed(*dataset, {.sortBy = "return"}), "20341");
    COMPARE_TEXT(listed(*dataset, {.sortBy = "return", .descending = true}), "40321");
    COMPARE_TEXT(listed(*dataset, {.filter = "episode < 3", .sortBy = "return", .descending = true}), "021");
    VERIFY_ERROR(listed(*dataset, {.sortBy = "best"}), "there are episode, start");
  }

  void marksFollowTheirEpisodesThroughARing() {
    const Sandbox box;
    RingWriter ring(box / "ring", 10);
    ring.write("..d...d..");
    for (std::size_t place = 0; place < 3; ++place) note(ring.snapshot(), place, {static_cast<char>('a' + place)});
    ring.write("d.");  // the last has grown, and the first has lost its start
    COMPARE_TEXT(notesOf(ring.snapshot()), "abc-");
    ring.write(".d");  // another of the same length has the rows of the first
    COMPARE_TEXT(notesOf(ring.snapshot()), "bc-");
    ring.write("...d..d");
    COMPARE_TEXT(notesOf(ring.snapshot()), "---");
  }

  void marksSurviveARewriteAndLeaveTheDatasetAlone() {
    const Sandbox box;
    TensorDict dict = demonstrations();
    const DatasetPtr before = save(dict, box / "demos");
    const auto files = [&] { return std::ranges::distance(std::filesystem::recursive_directory_iterator(box.path())); };
    const auto fileCount = files();
    const EpisodeTable first = tableOf(*before);
    note(*before, 2, "c");
    first.review().mark({1}, Decision::Drop, "b", {});  // which must not lose what the other list stored
    QCOMPARE(files(), fileCount);
    COMPARE_TEXT(listed(*before, {.filter = "noted and not dropped"}), "2");

    dict.erase({"data", "demo_0"});
    std::filesystem::remove_all(box / "demos");
    const DatasetPtr after = save(dict, box / "demos");
    COMPARE_TEXT(notesOf(*after), "bc");
    tableOf(*after).review().mark({0, 1}, Decision::None, "", {});
    COMPARE_TEXT(notesOf(*after), "--");
  }

  /// Stored marks would lose their episodes if these changed.
  void theIdentityOfAnEpisodeIsFixed() {
    const Sandbox box;
    const DatasetPtr dataset = save(demonstrations(), box / "demos");
    note(*dataset, 1, "a");
    const EpisodeIdentity stored = readMarks(*dataset).marks.at(0).identity;
    COMPARE_TEXT(QString("%1 %2").arg(stored.head, 0, 16).arg(stored.tail, 0, 16), "db61f3dd51d64bbf 1941d90af337d9f1");
  }

  void aDamagedFileOfMarksIsNamedAndKept() {
    const Sandbox box;
    const QByteArray usual = qgetenv("XDG_STATE_HOME");
    const auto restore = qScopeGuard([&] { qputenv("XDG_STATE_HOME", usual); });
    qputenv("XDG_STATE_HOME", (box / "state").c_str());
    const DatasetPtr dataset = save(demonstrations(), box / "demos");
    note(*dataset, 0, "a");
    const QDir folder(asText(box / "state/tdscope/marks"));
    const std::string file = folder.filePath(folder.entryList({"*.json"}).at(0)).toStdString();
    for (const char* content : {"{", R"({"version": 3, "marks": []})", R"({"version": 1, "marks": [{}]})"}) {
      writeFile(file, content);
      QCOMPARE(tableOf(*dataset).rowCount(), 3);
      VERIFY_CONTAINS(tableOf(*dataset).review().warning(), file);
      VERIFY_ERROR(note(*dataset, 1, "b"), file);
      COMPARE_TEXT(readFile(file), content);
    }
  }

  void aListThatKeepsUpEqualsOneReadAfresh() {
    const EpisodeQuery query{.columns = {"sum(observation)", "first(observation)"}};
    for (std::uint64_t seed = 0; seed < 24; ++seed) {
      Dice dice(seed);
      const Sandbox box;
      const std::int64_t environments = dice.between(1, 3);
      const std::int64_t capacity = dice.between(4, 30);
      const std::int64_t usualLength = dice.between(2, 12);
      RingWriter ring(box / "ring", capacity,
                      seed % 4 == 0 && environments == 1 ? std::nullopt : std::optional(environments));
      std::unique_ptr<EpisodeTable> live;
      for (int look = 0; look < 20; ++look) {
        const std::int64_t rows = dice.between(1, look % 7 == 6 ? 2 * capacity : 5);
        for (std::int64_t i = 0; i < rows * environments; ++i)
          ring.write(dice.between(1, usualLength) > 1 ? "." : (dice.between(0, 3) > 0 ? "d" : "c"));
        live = std::make_unique<EpisodeTable>(ring.snapshot(), query, live.get(), true, Job());
        QCOMPARE(everythingIn(*live), everythingIn(tableOf(ring.snapshot(), query)));
      }
    }
  }

  void keepingUpReadsOnlyNewRowsAndKeepsTheNumbers() {
    const Sandbox box;
    RingWriter ring(box / "ring", 12);
    ring.write("..d..d..d..");
    const EpisodeTable before = tableOf(ring.snapshot());
    patchFile(box / "ring/next/reward.memmap", 7 * 4, bytesOf<float>({1000}));
    ring.write("d...");
    const EpisodeTable after(ring.snapshot(), {}, &before, true, {});
    QCOMPARE(after.counts().firstNumber, 1);
    QCOMPARE(after.all().episodes[1].totalReturn, 7.0 + 8 + 9);
    QCOMPARE(tableOf(ring.snapshot()).all().episodes[1].totalReturn, 7.0 + 1000 + 9);
  }

  void aPollCountsNewStepsAndTellsOfEachNanOnce() {
    const Sandbox box;
    RingWriter ring(box / "ring", 10);
    const Dataset shown = ring.snapshot();
    LivePoll poll = pollLive(shown, {}, {});
    const auto after = [&](std::string_view steps) {
      ring.write(steps);
      poll = pollLive(shown, {}, poll.state);
      return poll.growth;
    };
    QCOMPARE(after("..d").newSteps, 3);
    QCOMPARE(after("").newSteps, 0);
    QVERIFY(!poll.changed);
    QCOMPARE(after(".nd.").newSteps, 4);
    COMPARE_TEXT(poll.growth.nans.at(0).message, "1 new NaN, first at [4]");
    QVERIFY(after(".d").nans.empty());
    QCOMPARE(after(".dn").newSteps, 3);
    QCOMPARE(poll.changed->rows.oldestRow, 2);
    COMPARE_TEXT(poll.growth.nans.at(0).message, "1 new NaN, first at [1]");
  }

  void theWriteRateFollowsFastAndSlowWritersAndFallsToZero() {
    const auto at = [](int seconds) { return WriteRate::Clock::time_point(std::chrono::seconds(seconds)); };
    WriteRate rate;
    rate.note(std::nullopt, at(0));
    QVERIFY(!rate.stepsPerSecond());
    for (int second = 1; second <= 40; ++second) rate.note(second <= 20 ? 100 : 50, at(second));
    QCOMPARE(rate.stepsPerSecond(), 50.0);
    for (int second = 41; second <= 160; ++second) rate.note(second % 20 == 0 ? 60 : 0, at(second));
    QCOMPARE(rate.stepsPerSecond(), 3.0);
    for (int second = 161; second <= 230; ++second) rate.note(0, at(second));
    QCOMPARE(rate.stepsPerSecond(), 0.0);
  }
};

TDSCOPE_TEST(ReviewTest);

}  // namespace tdscope::test

#include "review_test.moc"
