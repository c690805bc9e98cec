#include "core/benchmarks/conclusions.h"
#include "core/benchmarks/kept_runs.h"
#include "core/benchmarks/reference_table.h"
#include "core/benchmarks/report.h"
#include "core/benchmarks/results_file.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"

namespace tdscope::test {

class BenchmarksTest : public QObject {
  Q_OBJECT

  static BenchmarkRun readText(std::string_view text) {
    const Sandbox box;
    writeFile(box / "r.json", text);
    return readResults(box / "r.json");
  }

 private slots:
  void theReferenceTablesColumnsGiveItsHeadline() {
    const Comparison comparison = Comparison::of(referenceRun(), referenceRun(ReferenceColumn::Before));
    COMPARE_TEXT(comparison.headline(), "Total: 105, Improved: 13, Worsened: 29");
    COMPARE_TEXT(formatChange(*comparison.cases[0].change), "+7.23%");
    VERIFY_CONTAINS(comparison.baselineTitle, "from another machine");
  }

  void aChangeWithinTheSpreadIsNoise() {
    const BenchmarkRun before{.cases = {{"a", {1}}, {"b", {1}}, {"c", {1}}, {"d", {1}}}};
    const BenchmarkRun after{
        .cases = {{"a", {1.19, 1.2, 1.21}}, {"b", {0.9, 1.2, 1.5}}, {"c", {1.04}}, {"d", {}}, {"e", {1}}}};
    std::vector<Verdict> verdicts;
    for (const ComparedCase& each : Comparison::of(after, before).cases) verdicts.push_back(each.verdict);
    using enum Verdict;
    QCOMPARE(verdicts, (std::vector{Worsened, WithinNoise, Unchanged, NotCompared, NotCompared}));
  }

  void aChangeThatTheMachineExplainsIsNoise() {
    const auto verdictOf = [](double seconds, double yardstick) {
      const BenchmarkRun before{.cases = {{.name = "a", .seconds = {1}, .yardstickSeconds = 1}}};
      const BenchmarkRun after{.cases = {{.name = "a", .seconds = {seconds}, .yardstickSeconds = yardstick}}};
      return Comparison::of(readText(toJson(after).dump()), before).cases[0].verdict;
    };
    QCOMPARE(verdictOf(1.08, 1), Verdict::Worsened);
    QCOMPARE(verdictOf(1.08, 1.04), Verdict::WithinNoise);
    QCOMPARE(verdictOf(1.2, 1.04), Verdict::Worsened);
    QCOMPARE(verdictOf(0.65, 0.66), Verdict::WithinNoise);
  }

  void differentWorkIsLeftOutOnlyWhenOneSideIsPython() {
    const BenchmarkRun ours{.cases = {{"tensordict/clone", {1}}, {"tensordict/exec_td", {1}}}};
    BenchmarkRun other{.title = "other", .cases = {{"tensordict/clone", {4}}, {"tensordict/exec_td", {100}}}};
    COMPARE_TEXT(Comparison::of(ours, other).meanSentence(), "Geometric mean: 20.0x against other");

    other.isPython = true;
    const Comparison comparison = Comparison::of(ours, readText(toJson(other).dump()));
    COMPARE_TEXT(comparison.headline(), "Total: 2, Improved: 1, Worsened: 0");
    QCOMPARE(concludeAboutChange(comparison),
             (std::vector<std::string>{"Geometric mean: 4.0x against other, leaving out 1 case of different work.",
                                       "Most improved: tensordict/clone, 4.0x."}));
    VERIFY_CONTAINS(reportCells(comparison.cases[1]).back(), "different work; Python also");

    BenchmarkRun all = referenceRun();
    all.isPython = false;
    QCOMPARE(Comparison::of(all, referenceRun()).count(Verdict::DifferentWork), 6);
  }

  void googleBenchmarkAndPytestFilesAreRead() {
    const BenchmarkRun google = readText(
        "\xEF\xBB\xBF{\r\n\"context\": {\"caches\": [{}]}, \"benchmarks\": ["
        "{\"name\": \"a/iterations:9/manual_time\", \"real_time\": 2, \"time_unit\": \"ms\", \"label\": \"}\\\"\"},"
        "{\"name\": \"a/iterations:9/manual_time\", \"real_time\": 4.0, \"time_unit\": \"ms\"},"
        "{\"name\": \"a_mean\", \"run_name\": \"a\", \"run_type\": \"aggregate\", \"aggregate_name\": \"mean\", "
        "\"real_time\": 9},"
        "{\"name\": \"b\", \"error_occurred\": true, \"error_message\": \"no\", \"real_time\": NaN}]}");
    QVERIFY(google.problem.empty() && google.cases.size() == 2 && google.find("b")->note == "no");
    QCOMPARE(google.find("a")->meanSeconds(), 0.003);
    const BenchmarkRun pytest = readText(
        "{\"machine_info\": {\"benchmarks\": 1}, \"benchmarks\": [{\"name\": \"test_getitem[int]\", \"stats\": "
        "{\"mean\": 1e-5, \"max\": 1}}], \"version\": \"4\"}");
    QVERIFY(pytest.isPython && !google.isPython);
    QVERIFY(pytest.problem.empty() && pytest.find("tensordict/getitem[int]")->maxSeconds == 1.0);
  }

  void aFileCutAnywhereKeepsTheCasesBeforeTheCut() {
    BenchmarkRun run = referenceRun();
    run.cases.resize(5);
    const std::string whole = toJson(run).dump();
    std::size_t kept = 0;
    for (std::size_t length = 0; length <= whole.size(); ++length) {
      ResultsReader reader;
      reader.feed(std::string_view(whole).substr(0, length));
      reader.finish();
      QVERIFY(reader.run().cases.size() >= std::exchange(kept, reader.run().cases.size()));
      QCOMPARE(reader.run().problem.empty(), length == whole.size());
    }
    QCOMPARE(kept, 5U);
    QCOMPARE(Comparison::of(readText(whole), run).meanRatio(), 1.0);
    VERIFY_CONTAINS(readText("{\"benchmarks\": [{\"name\": \"a\", \"real_time\": 1}, {\"name\" 3}]}").problem,
                    "r.json: entry 2 is malformed");
    VERIFY_ERROR(readText("name,mean\n"), "r.json: has no list of \"benchmarks\"");
  }

  void scrambledFilesGiveResultsOrAnError() {
    const std::string whole = toJson(referenceRun()).dump().substr(0, 2000);
    Dice dice(2);
    for (int round = 0; round < 500; ++round) {
      std::string text = whole;
      for (int i = 0; i < 3; ++i)
        text[static_cast<std::size_t>(dice.between(0, 1999))] = "{}[]\"\\,0e-"[dice.between(0, 9)];
      ResultsReader reader;
      reader.feed(text);
      reader.finish();
      QVERIFY(std::ranges::all_of(reader.run().cases, [](const CaseResult& each) {
        return !each.ran() || std::isfinite(each.opsPerSecond());
      }));
    }
  }

  void namesStayTextInReports() {
    const BenchmarkRun run{.cases = {{"=a|<b>,\"\n", {0.5}}}};
    const Comparison comparison = Comparison::of(run, {.title = "old", .cases = {{run.cases[0].name, {1}}}});
    VERIFY_CONTAINS(reportMarkdown(run, comparison),
                    "| =a\\|\\<b\\>,\"\\\\n |  | 500 ms | 2.00 | 1.00 | **2.0x** | improved |");
    VERIFY_CONTAINS(reportCsv(comparison), "\"'=a|<b>,\"\"\\n\",,0.5,,2,1,1,improved,");
  }

  void theBaselineIsEachCasesNewestKeptResult() {
    const Sandbox box;
    qputenv("XDG_STATE_HOME", box.path().c_str());
    for (std::size_t i = 0; i < kMostKeptRuns; ++i) keepRun({.cases = {{"a", {1}}, {"b", {1}}}});
    keepRun({.cases = {{"a", {2}}}});
    keepRun({.dataset = "/data", .cases = {{"a", {3}}}});
    QCOMPARE(keptRuns().size(), kMostKeptRuns);
    const BenchmarkRun latest = latestResults(keptRuns(), "");
    QCOMPARE(latest.find("a")->meanSeconds(), 2.0);
    QCOMPARE(latest.find("b")->meanSeconds(), 1.0);
  }

  void conclusionsComeFromTheFigures() {
    const BenchmarkRun run{.cases = {{"dataset/sample/256/ram", {1}},
                                     {"dataset/sample/256/warm", {1.1}},
                                     {"dataset/sample/256/cold", {40}}}};
    COMPARE_TEXT(
        concludeAboutDataset(run).at(0),
        "Sampling 256 rows: mapped is 1.1x slower than RAM once cached, and 40x slower than RAM from a cold disk.");
  }
};

TDSCOPE_TEST(BenchmarksTest);

}  // namespace tdscope::test

#include "benchmarks_test.moc"
