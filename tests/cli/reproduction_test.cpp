#include "core/operations/questions.h"
#include "core/tensor/create.h"
#include "core/vocabulary/sheet.h"
#include "tests/cli/workspace.h"
#include "tests/support/test_host.h"
#include "tests/support/test_registry.h"
#include "tests/support/token_fixtures.h"

// NOLINTBEGIN(modernize-raw-string-literal): moc misreads a raw string that has escapes or lone quotes

namespace tdscope::test {

class ReproductionTest : public QObject {
  Q_OBJECT

  static void saveCheckpoints(const std::string& folder) {
    for (const auto& [step, value] : {std::pair{"9", 1}, {"10", 2}, {"100", 8}})
      save(groupOf({{"w", fullTensor(DType::Float32, {4}, value)}}), folder + "/step" + step);
  }

 private slots:
  void sheetsKeepEveryDigitAndNoFormula() {
    const Sheet sheet{{"=a", "b", "b"}, {{"-1+2", -0.1 - 0.2, std::uint64_t{1} << 63U}, {"x,\t\"y\"\n", NAN}}};
    COMPARE_TEXT(sheet.asCsv(),
                 "'=a,b,b\n'-1+2,-0.30000000000000004,9223372036854775808\n\"x,\\t\"\"y\"\"\\n\",nan,\n");
    VERIFY_CONTAINS(sheet.asTabSeparated(), "'-1+2\t-0.30000000000000004\t");
    COMPARE_TEXT(Json::parse(sheet.asJson()).dump(),
                 "[{\"=a\":\"-1+2\",\"b\":-0.30000000000000004,\"b "
                 "2\":9223372036854775808},{\"=a\":\"x,\\t\\\"y\\\"\\n\",\"b\":\"nan\",\"b 2\":null}]");
  }

  void theLimitOnShownValuesDoesNotShrinkWithTheRank() {
    const Workspace work;
    Shape shape(16, 1);
    shape.back() = 1'300'000;
    save(TensorDict({}, {{"x", counting(shape, DType::UInt8)}}), work / "deep");
    const ProgramRun shown = work.cli("show deep x --json");
    QVERIFY2(shown.status == 0, shown.err.c_str());
    QVERIFY(std::ranges::count(shown.out, ',') >= shape.back());
  }

  void topFindAndStatsPrintTablesAndJson() {
    const Workspace work;
    save(rollouts(), work / "batch");
    COMPARE_TEXT(work.answer("top batch ratio -k 1 --show reward", "top"),
                 R"([{"row":[1],"element":[2],"value":55.0,"shown":{"reward":1.0}}])");
    COMPARE_TEXT(work.cli("top batch reward --lowest -k 1 --show prompt --csv").out,
                 "row,element,value,prompt\n0,,0,'=SUM(A1)\n");
    COMPARE_TEXT(work.answer("find batch 'ratio > 2' --show ratio", "shown"), R"([{"ratio":55.0},{"ratio":3.0}])");
    VERIFY_CONTAINS(work.cli("find batch \"contains(prompt, 'high')\" --show prompt").out, "the tide,\\n\"high\"");
    VERIFY_CONTAINS(work.cli("stats batch ratio --axis -1 --quantiles 0.5 --csv").out, "ratio,2,3,0,0,0,1,55,19,");
    const ProgramRun masked = work.cli("stats batch --mask attention_mask --quantiles 1 --json");
    QCOMPARE(masked.status, 0);
    VERIFY_CONTAINS(masked.field({"input_ids"}, "stats"), R"("count":15,)");
    VERIFY_CONTAINS(masked.field({"ratio"}, "skipped"), "does not fit");
    for (const char* wrong : {"stats batch ratio --axis 2", "stats batch --quantiles 2", "top batch ratio -k 0",
                              "top batch ratio --csv --json"})
      QCOMPARE(work.cli(wrong).status, 2);
  }

  void tokensStillShowWithAWrongTokenizer() {
    const Workspace work;
    save(rollouts(), work / "batch");
    writeFile(work / "tokenizer.json", kSmallTokenizer);
    COMPARE_TEXT(work.cli("tokens batch input_ids --index 1 --tokenizer .").out, "<pad><b> Köln\n");
    COMPARE_TEXT(work.cli("tokens batch input_ids --index 1,4: --tokenizer . --show ratio --csv").out,
                 "position,id,text,ratio\n4,5,\uFFFD,1\n5,6,ln,55\n");
    const ProgramRun unknown = work.cli("tokens batch input_ids --index 2 --tokenizer tokenizer.json");
    QCOMPARE(unknown.status, 1);
    VERIFY_CONTAINS(unknown.out, "=1⟨9?⟩ K");
    const ProgramRun wrong = work.cli("tokens batch input_ids --index 1 --tokenizer batch/meta.json");
    QCOMPARE(wrong.status, 1);
    COMPARE_TEXT(wrong.out, "0 1 3 4 5 6\n");
    VERIFY_CONTAINS(wrong.err, "meta.json: is not a Hugging Face tokenizer.json");
  }

  void seriesGoesOnWithoutACheckpointThatDoesNotOpen() {
    const Workspace work;
    saveCheckpoints(work / "run");
    VERIFY_CONTAINS(work.answer("series run", "series"), R"("norm":[2.0,4.0,16.0],"change":[null,1.0,3.0])");
    writeFile(work / "run/step50", "torn");
    const ProgramRun run = work.cli("series run/*");
    QCOMPARE(run.status, 1);
    VERIFY_CONTAINS(run.err, "step50");
    VERIFY_CONTAINS(run.out, "NORM step9  CHANGE step10  CHANGE step100");
  }

  void aRemoteHostGivesTheSameAnswers() {
    const Workspace work;
    const TestHost host;
    saveCheckpoints(host / "home/run");
    save(rollouts(), host / "home/batch");
    for (const std::string& place : {host / "home/there.json", work / "here.json"}) writeFile(place, kSmallTokenizer);
    const std::string there = "far:";
    const std::string here = host / "home/";
    for (const auto& [line, member] : {std::pair{"series @run", "series"},
                                       {"top @batch ratio --show prompt", "top"},
                                       {"tokens @batch input_ids --index 1 --tokenizer @there.json", "tokens"},
                                       {"tokens @batch input_ids --index 1 --tokenizer here.json", "tokens"}}) {
      const auto answerAt = [&, text = line, name = member](const std::string& place) {
        return work.answer(QString(text).replace('@', asText(place)).toStdString(), name);
      };
      QVERIFY2(answerAt(here).starts_with("[{"), answerAt(here).c_str());
      COMPARE_TEXT(answerAt(there), answerAt(here));
    }
  }

  void aReproducedCommandGivesTheAnswerWhateverTheTextHolds() {
    const Workspace work;
    TensorDict dict = rollouts();
    dict.set({"-it's $x"}, counting({3, 2}));
    save(dict, work / "my $(batch)", {.filledRows = 3, .oldestRow = 1});
    const auto service = std::make_shared<LocalService>();
    const Snapshot dataset(service,
                           service->ask(OpenRequest{work / "my $(batch)", {.derived = {"d = -reward"}}}).opened.at(0));
    const auto outputOf = [&](const Reproduction& lines) { return work.shell(lines.command + " --csv").out; };
    COMPARE_TEXT(outputOf(reproduce(dataset, TopRequest{"-d * ('high' in prompt)", 1, false, {"-d"}})),
                 "row,element,value,'-d\n1,,1,1\n");
    VERIFY_CONTAINS(outputOf(reproduce(dataset, ProfileRequest{{{"-it's $x"}, "-3:1"}, {-1, {0.5}, "-d < 9"}})),
                    ",1,1,0,0,0,1,1,1,0,1,1\n");
    COMPARE_TEXT(outputOf(reproduce(dataset, FindRequest{"d < -1", 5})), "row\n2\n");
  }
};

TDSCOPE_TEST(ReproductionTest);

}  // namespace tdscope::test

// NOLINTEND(modernize-raw-string-literal)

#include "reproduction_test.moc"
