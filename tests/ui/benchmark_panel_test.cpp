#include "core/benchmarks/reference_table.h"
#include "core/benchmarks/results_file.h"
#include "core/benchmarks/runner.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"
#include "tests/ui/window_test.h"

namespace tdscope::test {

class BenchmarkPanelTest : public WindowTest {
  Q_OBJECT

  /// A stand-in program that lists two cases, reports the first, and then does `ending`.
  void useProgramThat(const std::string& ending) {
    writeFile(box() / "bench",
              "#!/bin/sh\n[ $1 = --benchmark_list_tests=true ] && exec printf 'x/a\\nx/b\\n'\n"
              "echo '{\"benchmarks\": [{\"name\": \"x/a\", \"real_time\": 5}'\n" +
                  ending + "\n");
    QFile::setPermissions(asText(box() / "bench"), QFile::ReadOwner | QFile::ExeOwner);
    qputenv("TDSCOPE_BENCH", (box() / "bench").c_str());
    ui().trigger("showBenchmarks");
  }

 private slots:
  void cleanup() {
    qunsetenv("TDSCOPE_BENCH");
    QDir(qEnvironmentVariable("XDG_STATE_HOME") + "/tdscope/benchmarks").removeRecursively();
    closeWindow();
  }

  void aRealRunIsShownAndBecomesTheNextBaseline() {
    NEEDS_BENCHMARK_PROGRAM();
    ui().trigger("showBenchmarks");
    QCOMPARE(ui().text("benchRun"), "Run 105 cases");
    ui().type("benchFilter", "getitem[ int");
    ui().find<QSpinBox>("benchRepetitions")->setValue(2);
    ui().click("benchRun");
    QCOMPARE(ui().text("benchProblemText"), "");
    QCOMPARE(ui().text("benchHeadline"), "Total: 2, Improved: 0, Worsened: 0");
    QCOMPARE(ui().cell("benchTable", 1, 0), "tensordict/getitem[slice_int]");
    VERIFY_CONTAINS(ui().cell("benchTable", 1, 2), " ± ");
    const QString firstOps = ui().cell("benchTable", 0, 3);
    ui().click("benchRun");
    QCOMPARE(ui().text("benchProblemText"), "");
    QCOMPARE(ui().cell("benchTable", 0, 4), firstOps);
    QVERIFY(!ui().cell("benchTable", 0, 5).isEmpty());
    ui().restart();
    ui().trigger("showBenchmarks");
    QCOMPARE(ui().cell("benchTable", 0, 4), firstOps);
  }

  void theReferenceTableIsComparedSortedChartedAndExported() {
    useProgramThat("");
    ui().choose("benchResults", asText(referenceRun().title));
    ui().choose("benchBaseline", asText(referenceRun(ReferenceColumn::Before).title));
    QCOMPARE(ui().text("benchHeadline"), "Total: 105, Improved: 13, Worsened: 29");
    ui().find<QTreeView>("benchTable")->sortByColumn(5, Qt::AscendingOrder);
    const double worst = ui().cell("benchTable", 0, 5).chopped(1).toDouble() / 100;
    QVERIFY(worst < -0.05 && worst < ui().cell("benchTable", 1, 5).chopped(1).toDouble() / 100);
    auto* chart = ui().find<QCustomPlot>("benchChart");
    auto* table = ui().find<QTreeView>("benchTable");
    const auto middleOfRow = [&](int row) {
      const QPoint middle = table->visualRect(table->model()->index(row, 0)).center();
      return chart->mapFromGlobal(table->viewport()->mapToGlobal(middle)).y();
    };
    const auto colourAt = [&](int row, double ratio) {
      chart->replot();
      // Above the label, and within the bar.
      return chart->grab().toImage().pixelColor(qRound(chart->xAxis2->coordToPixel(ratio)), middleOfRow(row) - 7);
    };
    QTRY_VERIFY(colourAt(0, 1 + worst / 3).red() > colourAt(0, 1 + worst / 3).green() + 20);
    QCOMPARE(colourAt(0, 1.03), chart->palette().base().color());
    VERIFY_CONTAINS(ui().text("benchConclusions"), "Most worsened: " + ui().cell("benchTable", 0, 0).toStdString());

    table->scrollToBottom();
    QTest::mouseClick(chart, Qt::LeftButton, {}, {50, middleOfRow(103)});
    QCOMPARE(table->currentIndex().row(), 103);
    ui().click("benchExport");
    ui().answerFileDialog("exportDialog", box() / "table.csv");
    QCOMPARE(std::ranges::count(readFile(box() / "table.csv"), '\n'), 106);
  }

  void aBrokenFileGivesAMessageAndItsFirstRows() {
    useProgramThat("");
    const std::string whole = toJson(referenceRun()).dump();
    writeFile(box() / "cut.json", whole.substr(0, whole.find("tensordict/items\"")));
    emit ui()
        .find<QComboBox>("benchResults")
        ->activated(ui().find<QComboBox>("benchResults")->findText("A results file…"));
    ui().answerFileDialog("openDialog", box() / "cut.json");
    VERIFY_CONTAINS(ui().text("benchProblemText"), "cut.json: breaks off after 4 cases");
    VERIFY_CONTAINS(ui().text("benchHeadline"), "Total: 4,");
  }

  void aCrashKeepsTheRowsSoFar() {
    useProgramThat("echo 'out of luck' >&2; kill -SEGV $$");
    ui().click("benchRun");
    QCOMPARE(ui().cell("benchTable", 0, 2), "5.00 ns");
    QCOMPARE(ui().text("benchProblemText"),
             "After 1 of 2 cases, bench was ended by signal 11 (Segmentation fault): out of luck");
  }

  void rowsArriveWhileItRunsAndCancelKeepsThem() {
    useProgramThat("sleep 500");
    QTest::mouseClick(ui().find("benchRun"), Qt::LeftButton);
    QTRY_COMPARE(ui().cell("benchTable", 0, 0), "x/a");
    QTRY_COMPARE(ui().find("benchmarkPanel")->findChild<QProgressBar*>()->value(), 50);
    QCOMPARE(ui().text("benchRun"), "Cancel");
    ui().click("benchRun");
    QCOMPARE(ui().text("benchProblemText"), "After 1 of 2 cases, bench was cancelled");
    QCOMPARE(ui().cell("benchTable", 0, 0), "x/a");
  }

  void theSelectedDatasetIsBenchmarked() {
    NEEDS_BENCHMARK_PROGRAM();
    showSteps();
    ui().trigger("benchmarkDataset");
    VERIFY_CONTAINS(ui().text("benchConclusions"), "Sampling 256 rows: mapped is");
    VERIFY_CONTAINS(ui().text("benchSummary"), "times tdscope's own C++");
  }
};

TDSCOPE_TEST(BenchmarkPanelTest);

}  // namespace tdscope::test

#include "benchmark_panel_test.moc"
