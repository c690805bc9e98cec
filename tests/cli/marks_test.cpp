#include <filesystem>

#include "core/open/open.h"
#include "tests/cli/workspace.h"
#include "tests/support/step_fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class MarksTest : public QObject {
  Q_OBJECT

  [[nodiscard]] ProgramRun shell(const std::string& line) const {
    return m_work->shell("export XDG_STATE_HOME=$PWD/state_home; " + line);
  }
  [[nodiscard]] ProgramRun episodes(const std::string& arguments) const {
    return shell("tdscope-cli episodes " + arguments);
  }

  /// For each episode "k", "d" or "-", and its note.
  [[nodiscard]] std::string marksOf(const std::string& arguments) const {
    std::string text;
    const Json answer = episodes(arguments + " --json").json();
    for (const Json& episode : *answer.get<Json::Array>("episodes")) {
      text += episode.find("mark") != nullptr ? episode.get<std::string>("mark")->front() : '-';
      if (const auto* note = episode.get<std::string>("note")) text += "(" + *note + ")";
    }
    return text;
  }

  /// The fragments are of the ids 0, 1, 0, 1 and 2.
  void saveFlattened(const std::string& name, std::int64_t shift = 0) const {
    TensorDict dict({10}, {{"action", counting({12}, DType::Float32)[{Slice{shift, shift + 10}}]}});
    dict.set({"next", "reward"}, fullTensor(DType::Float32, {10}, 1));
    dict.set({"next", "done"}, digitsOf("0000010101"));
    dict.set({"collector", "traj_ids"}, digitsOf("0011001122", DType::Int64));
    save(dict, *m_work / name);
  }

  /// Episodes of one step each.
  void saveMany(std::int64_t count) const {
    TensorDict dict({count}, {{"action", counting({count})}});
    dict.set({"next", "done"}, fullTensor(DType::Bool, {count}, 1));
    save(dict, *m_work / "many");
  }

  std::optional<Workspace> m_work;

 private slots:
  void init() {
    m_work.emplace();
    saveFlattened("run");
  }

  void processesThatMarkAtOnceLoseNothing() {
    saveMany(16);
    (void)shell("for i in {0..15}; do tdscope-cli episodes many --pick $i --mark keep & done; wait");
    COMPARE_TEXT(marksOf("many"), std::string(16, 'k'));
  }

  void marksFollowAMoveThereAndBack() {
    (void)episodes("run --pick 1 --mark drop --note slow");
    (void)shell("mv run moved");
    COMPARE_TEXT(marksOf("moved"), "-d(slow)-");
    (void)episodes("moved --pick 1 --mark keep");
    (void)shell("mv moved run");
    COMPARE_TEXT(marksOf("run"), "-k(slow)-");
  }

  void aCopyStartsWithTheMarksAndThenHasItsOwn() {
    (void)episodes("run --pick 1 --mark drop");
    (void)shell("tdscope-cli convert run copy.tdz");
    COMPARE_TEXT(marksOf("copy.tdz"), "-d-");
    (void)episodes("copy.tdz --mark none");
    COMPARE_TEXT(marksOf("copy.tdz") + marksOf("run"), "----d-");
  }

  void markingAPartTakesNothingFromTheWhole() {
    (void)episodes("run --mark keep");
    (void)shell("mv run moved && tdscope-cli convert moved part --index :8");
    (void)episodes("part --mark drop");
    COMPARE_TEXT(marksOf("moved") + marksOf("part"), "kkkdd");
  }

  void otherDataOfTheSameShapeHasNone() {
    (void)episodes("run --mark drop");
    saveFlattened("other", 1);
    (void)shell("rm -r run");
    COMPARE_TEXT(marksOf("other"), "---");
  }

  void aLongFileOfMarksIsFoundAgainThroughItsSample() {
    saveMany(2000);
    (void)episodes("many --mark keep");
    COMPARE_TEXT(marksOf("run"), "---");
    QCOMPARE(shell("ls state_home/tdscope/marks/*.sample && mv many moved").status, 0);
    COMPARE_TEXT(marksOf("moved"), std::string(2000, 'k'));
  }

  void marksHoldWhetherOrNotFragmentsAreJoined() {
    (void)episodes("run --pick 1 --mark drop --note whole");
    COMPARE_TEXT(marksOf("run --no-by-id"), "-d(whole)-d(whole)-");
    VERIFY_CONTAINS(episodes("run --no-by-id --where 'not dropped' --save kept --json").out, "\"episode\":4");
    QCOMPARE(openDataset(*m_work / "kept")->dict().batchSize(), Shape{6});

    (void)episodes("run --no-by-id --pick 2 --mark drop");
    (void)episodes("run --no-by-id --pick '[0, 1]' --mark keep");
    COMPARE_TEXT(marksOf("run --no-by-id"), "kk(whole)dd(whole)-");
    COMPARE_TEXT(marksOf("run"), "dd(whole)-");
    (void)episodes("run --pick 0 --mark keep");
    COMPARE_TEXT(marksOf("run --no-by-id"), "kk(whole)kd(whole)-");
  }

  void exportedMarksAreImportedWhereTheirEpisodesAre() {
    (void)episodes("run --pick 1: --mark drop --note slow --export-marks marks.json");
    (void)shell("tdscope-cli convert run part --index :8 && rm -r state_home");
    COMPARE_TEXT(marksOf("run --import-marks marks.json --where dropped"), "d(slow)d(slow)");
    (void)shell("rm -r state_home");
    const ProgramRun some = episodes("part --import-marks marks.json");
    QCOMPARE(some.status, 1);
    VERIFY_CONTAINS(some.err, "Imported 1 mark. This dataset lacks the episode of 1 more: episode 2.");
    COMPARE_TEXT(marksOf("part"), "-d(slow)");

    writeFile(*m_work / "typed.json",
              R"({"episodes": [{"episode": 0, "mark": "keep"}, {"episode": 1, "mark": "maybe"}]})");
    VERIFY_CONTAINS(episodes("part --import-marks typed.json").err, "typed.json: a mark is");
    COMPARE_TEXT(marksOf("part"), "-d(slow)");
  }

  void whatAReleaseStoredAndExportedStillApplies() {
    std::filesystem::copy(TDSCOPE_SOURCE_DIR "/tests/released/efe24bc", m_work->path(),
                          std::filesystem::copy_options::recursive);
    const std::string ofDemos = marksOf("demos.h5");
    const std::string ofFlattened = marksOf("flattened");
    QVERIFY2(ofDemos.starts_with("-d("), ofDemos.c_str());
    QVERIFY2(ofFlattened.find('k') != std::string::npos && ofFlattened.find("d(joined)") != std::string::npos,
             ofFlattened.c_str());
    (void)episodes("flattened --pick -1 --note ''");
    COMPARE_TEXT(marksOf("flattened"), ofFlattened);

    (void)shell("rm -r state_home");
    COMPARE_TEXT(marksOf("demos.h5 --import-marks demos-marks.json"), ofDemos);
    VERIFY_CONTAINS(marksOf("flattened --import-marks flattened-marks.json"), "d(joined)");
  }
};

TDSCOPE_TEST(MarksTest);

}  // namespace tdscope::test

#include "marks_test.moc"
