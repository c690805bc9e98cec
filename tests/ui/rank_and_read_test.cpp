#include "core/expression/computed.h"
#include "core/tensor/create.h"
#include "tests/support/test_registry.h"
#include "tests/support/token_fixtures.h"
#include "tests/ui/window_test.h"
#include "ui/views/record/record_cards.h"
#include "ui/views/tokens/token_flow.h"

// NOLINTBEGIN(modernize-raw-string-literal): moc misreads a raw string that has escapes or lone quotes

namespace tdscope::test {

class RankAndReadTest : public WindowTest {
  Q_OBJECT

  void showRollouts(const RowModel& rows = {}) {
    save(rollouts(), box() / "batch", rows);
    writeFile(box() / "tokenizer.json", kSmallTokenizer);
    ui().drop({box() / "batch"});
  }

  [[nodiscard]] ui::TokenFlow& flow() { return *ui().find<ui::TokenFlow>("tokenFlow"); }
  [[nodiscard]] QString tokenTexts() {
    QStringList texts;
    for (const ui::TokenFlow::Token& token : flow().tokens()) texts << token.text.trimmed();
    return texts.join('|');
  }

 private slots:
  void theWorstRowLandsOnItsToken() {
    showRollouts({.filledRows = 3, .oldestRow = 2});
    ui().trigger("findRows");
    ui().choose("findMode", "Highest");
    ui().type("findColumns", "prompt, reward");
    ui().enter("findExpression", "max(2 * ratio)");
    COMPARE_TEXT(ui().cell("foundList", 0, 1), "110");
    VERIFY_CONTAINS(ui().cell("foundList", 0, 3), "the tide");
    clickItem("foundList", 0);
    COMPARE_TEXT(tokenTexts(), "0|1|3|4|5|6");
    ui().enter("tokenizer", asText(box() / "tokenizer.json"));
    COMPARE_TEXT(tokenTexts(), "<pad>|<b>|K||ö|ln");
    QCOMPARE(flow().marked(), 5);
    VERIFY_CONTAINS(ui().text("viewRemark"), "2 * ratio = 110");
    const std::vector<ui::TokenFlow::Token>& tokens = flow().tokens();
    QVERIFY(tokens[0].isDimmed && !tokens[1].isDimmed && !tokens[2].shade.isValid());
    QVERIFY(tokens[5].shade.alpha() > 4 * tokens[4].shade.alpha());
    VERIFY_CONTAINS(exportButton("viewExportButton", "copyCommand"), "input_ids --index 1 --tokenizer");
    VERIFY_CONTAINS(exportButton("viewExportButton", "copyTable"), "5\t6\tln\t110\t1\t");

    clickItem("foundList", 1);
    VERIFY_CONTAINS(tokenTexts(), "⟨9?⟩");
    VERIFY_CONTAINS(ui().text("viewRemark"), "not in the tokenizer's vocabulary");
    ui().enter("tokenizer", asText(box() / "batch/meta.json"));
    COMPARE_TEXT(tokenTexts(), "1|2|9|3|0|0");
    VERIFY_CONTAINS(ui().text("viewRemark"), "tokenizer.json");
  }

  void aClickLandsOnTheElementOfAnyLeaf() {
    save({{2},
          {{"dense", counting({2, 3}, DType::Float32)}, {"ragged", Jagged(counting({5}, DType::Float32), 1, {1, 4})}}},
         box() / "run");
    ui().drop({box() / "run"});
    ui().trigger("findRows");
    ui().enter("findExpression", "dense == 4");
    clickItem("foundList", 0);
    QCOMPARE(workspace().selection().key, Key{"dense"});
    COMPARE_TEXT(workspace().selection().index, ":, 1");
    ui().enter("findExpression", "ragged == 3");
    clickItem("foundList", 0);
    COMPARE_TEXT(ui().find<QTableView>("valuesTable")->currentIndex().data().toString(), "3");
  }

  void tablesAreTakenWholeAndAsListed() {
    showRollouts();
    ui().trigger("findRows");
    ui().type("findColumns", "reward / 3, prompt");
    ui().enter("findExpression", "reward < 2");
    ui().find<QTreeView>("foundList")->sortByColumn(1, Qt::DescendingOrder);
    COMPARE_TEXT(exportButton("foundExportButton", "copyTable"),
                 "row\treward / 3\tprompt\n1\t0.3333333432674408\t\"the tide,\\n\"\"high\"\"\"\n0\t0\t'=SUM(A1)\n");
    VERIFY_CONTAINS(exportButton("foundExportButton", "copyProgram"),
                    "data.find('reward < 2', limit=10000, show=['reward / 3', 'prompt'])");
    VERIFY_CONTAINS(exportButton("viewExportButton", "copyTable"),
                    "reward\t[3]\tfloat32\t12\t\t3\t0\t0\t1\t0\t2\t1\t0.816496580927726");
    ui().clickRow({"batch", "prompt"});
    exportButton("viewExportButton", "exportTable");
    ui().answerFileDialog("exportDialog", box() / "prompts.json");
    VERIFY_CONTAINS(readFile(box() / "prompts.json"), "{\"row\":1,\"value\":\"the tide,\\n\\\"high\\\"\"}");
    exportButton("viewExportButton", "exportTable");
    ui().answerFileDialog("exportDialog", box() / "batch/prompts.csv");
    VERIFY_CONTAINS(ui().text("viewRemark"), "Not exported");
  }

  void channelsAndHistogramsTakeQuantilesAndAMask() {
    showRollouts();
    ui().clickRow({"batch", "ratio"});
    ui().clickTab("Channels");
    ui().enter("quantiles", "0.5, 1");
    COMPARE_TEXT(ui().cell("channelList", 2, 6), "55");
    ui().enter("mask", "reward != 1");
    COMPARE_TEXT(ui().cell("channelList", 2, 6), "1");
    VERIFY_CONTAINS(exportButton("viewExportButton", "copyCommand"),
                    "ratio --axis 1 --quantiles 0.5,1 --mask 'reward != 1'");
    VERIFY_CONTAINS(exportButton("viewExportButton", "copyTable"), "q0.5\tq1\n0\t2\t0\t0\t0\t1\t3\t2\t1\t");
    ui().enter("quantiles", "half");
    VERIFY_CONTAINS(ui().text("viewRemark"), "not 'half'");
    ui().clickTab("Histogram");
    ui().enter("mask", "ratio < 9");
    VERIFY_CONTAINS(ui().text("viewRemark"), "Of 8 values under the mask");
    ui().enter("mask", "attention_mask");
    VERIFY_CONTAINS(ui().text("viewRemark"), "the mask does not fit");
    QVERIFY(ui().find("mask")->isVisible());
  }

  void textIsSearchedThroughTheRows() {
    showRollouts({.filledRows = 3, .oldestRow = 2});
    ui().clickRow({"batch", "prompt"});
    ui().click("filledOnly");
    ui().clickTab("Text");
    ui().enter("rowEdit", "0");
    auto* text = ui().find<QPlainTextEdit>("nodeText");
    ui().enter("searchText", "tide");
    QCOMPARE(text->extraSelections().size(), 2);
    for (int i = 0; i < 2; ++i) ui().enter("searchText", "tide");
    COMPARE_TEXT(text->toPlainText(), "the tide,\n\"high\"");
    COMPARE_TEXT(text->textCursor().selectedText(), "tide");
    VERIFY_CONTAINS(ui().text("viewRemark"), "Matching row 2 of 2");
    ui().enter("searchText", "it's \\");
    VERIFY_CONTAINS(ui().text("viewRemark"), "Not found in any row");
  }

  void aRecordGivesLongTextRoomAndMarksASpike() {
    std::vector<float> values(100 * 64);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i % 7);
    values[5] = 1e6;
    save({{100},
          {{"x", tensorOf(values, DType::Float32, Shape{100, 64})},
           {"story", Value(QString("word ").repeated(300).toStdString() + "end")}}},
         box() / "run");
    ui().drop({box() / "run"});
    ui().clickTab("Record");
    auto* cards = ui().find<ui::RecordCards>("recordCards");
    VERIFY_CONTAINS(cards->accessibleDescription(), "off the scale");
    VERIFY_CONTAINS(cards->accessibleDescription(), "word end");
    QVERIFY(cards->areaOf({"story"}).width() > cards->width() * 9 / 10);
    ui().trigger("nextRow");
    VERIFY_CONTAINS(exportButton("viewExportButton", "copyProgram"), "answer = data[1]\n");
    QVERIFY(!cards->accessibleDescription().contains("off the scale"));
  }

  void theLayerThatDriftedComesFirst() {
    for (const auto& [step, value] : {std::pair{"9", 1}, {"100", 12}, {"10", 2}}) {
      const Tensor spread = castLazily(counting({2, 16}), DType::Float32);
      TensorDict weights = groupOf({{"calm", fullTensor(DType::Float32, {9}, 100 + value)},
                                    {"same", spread},
                                    {"count", fullTensor(DType::Int64, {}, value * value)},
                                    {"wild", computed(Binary::Multiply, spread, value)}});
      if (value == 2) weights.erase({"same"});
      save(weights, box() / "run/step" + step);
    }
    ui().drop({box() / "run"});
    ui().trigger("showSeries");
    VERIFY_CONTAINS(ui().text("seriesSummary"), "3 layers in 3 checkpoints, 1 with a marked cell");
    COMPARE_TEXT(
        ui().cell("seriesList", 0, 0) + " " + ui().cell("seriesList", 0, 3) + " " + ui().cell("seriesList", 0, 4),
        "wild 1 5");
    COMPARE_TEXT(ui().cell("seriesList", 2, 3), "absent");
    clickItem("seriesList", 0);
    QCOMPARE(ui().find<QCustomPlot>("seriesCurve")->graph()->dataMainKey(2), 100.0);
    QCOMPARE(ui().find<QCustomPlot>("seriesDistributions")->graphCount(), 3);
    ui().choose("seriesMeasure", "Largest value");
    ui().type("seriesFilter", "cal");
    QCOMPARE(rowsOf("seriesList"), 1);
    COMPARE_TEXT(ui().cell("seriesList", 0, 1), "112");
    VERIFY_CONTAINS(exportButton("seriesExportButton", "copyTable"), "\ncalm\t\t\t303\t306\t336\t");
    ui().type("seriesFilter", "count");
    QCOMPARE(rowsOf("seriesList"), 0);
    ui().click("seriesAuxiliary");
    ui().clickRow({"step10"});
    QCOMPARE(rowsOf("seriesList"), 1);

    ui().clickRow({"step9", "calm"});
    ui().trigger("compare");
    ui().choose("compareWith", "with step100");
    ui().click("runCompare");
    COMPARE_TEXT(ui().cell("differencesList", 1, 0) + " " + ui().cell("differencesList", 1, 2), "wild 11");
    clickItem("differencesList", 1);
    QStringList lines;
    for (int i = 0; i < plot()->plottableCount(); ++i) lines << plot()->plottable(i)->name();
    COMPARE_TEXT(lines.join('|'), "wild|step100: wild|NaN|inf");
  }
};

TDSCOPE_TEST(RankAndReadTest);

}  // namespace tdscope::test

// NOLINTEND(modernize-raw-string-literal)

#include "rank_and_read_test.moc"
