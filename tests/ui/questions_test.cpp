#include <filesystem>

#include "core/actions/sample.h"
#include "core/open/open.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"
#include "tests/ui/window_test.h"
#include "ui/views/view.h"

namespace tdscope::test {

class QuestionsTest : public WindowTest {
  Q_OBJECT

  [[nodiscard]] std::int64_t cursorRow() {
    const RowAxis& rows = workspace().focus().subject.rows;
    return rows.rowAt(workspace().position(rows));
  }
  [[nodiscard]] std::int64_t rowsShown() { return workspace().focus().subject.rows.count; }

 private slots:
  void checkFindsThePlantedNanAndAClickLandsOnIt() {
    writeSample(box() / "sample");
    ui().drop({box() / "sample"});
    ui().trigger("check");
    VERIFY_CONTAINS(ui().text("problemsSummary"), "1 error, 0 warnings");
    VERIFY_CONTAINS(ui().cell("problemsList", 0, 2), "NaN");
    clickItem("problemsList", 0);
    QCOMPARE(workspace().selection().key, (Key{"next", "reward"}));
    QCOMPARE(cursorRow(), kSampleNanRow);
  }

  void findStepsThroughAWrappedBufferAndSaves() {
    showSteps("run", {.filledRows = 10, .oldestRow = 4});
    ui().clickRow({"run", "action"});
    ui().trigger("findRows");
    ui().enter("findExpression", "action % 5 == 1");
    COMPARE_TEXT(ui().text("foundSummary"), "2 of 10 rows");
    QCOMPARE(workspace().marks(0, ui::Mark::Found).rows, (std::vector<std::int64_t>{1, 6}));
    for (const std::int64_t row : {1, 6, 1}) {
      ui().click("nextFound");
      QCOMPARE(cursorRow(), row);
    }
    ui().click("saveFound");
    ui().answerFileDialog("saveRowsDialog", box() / "found");
    QCOMPARE(realsOf(resolveValues(*openDataset(box() / "found"), {{"action"}})), (std::vector<double>{1, 6}));
    showSteps("other");
    QCOMPARE(rowsOf("foundList"), 0);
    QVERIFY(workspace().marks(1, ui::Mark::Found).rows.empty());
  }

  void expressionsCompleteKeysAndPointAtMistakes() {
    showSteps();
    ui().trigger("findRows");
    auto* field = ui().find<QLineEdit>("findExpression");
    QTest::keyClicks(field, "1 < rew");
    QAbstractItemView* popup = field->findChild<QCompleter*>()->popup();
    QTest::keyClick(popup, Qt::Key_Tab);
    COMPARE_TEXT(field->text(), "1 < next/reward");
    ui().enter("findExpression", "1 < 2 + )");
    VERIFY_CONTAINS(ui().text("foundSummary"), "olumn 9");
    COMPARE_TEXT(field->selectedText(), ")");
  }

  void derivesAndRemovesAnEntry() {
    showSteps();
    ui().trigger("derive");
    ui().type("definition", "twice = 2 * nothing");
    ui().click("acceptReading");
    VERIFY_CONTAINS(ui().find<QWidget>("readingError")->findChild<QLabel*>()->text(), "nothing");
    ui().type("definition", "twice = 2 * action");
    ui().click("acceptReading");
    QCOMPARE(workspace().selection().key, Key{"twice"});
    COMPARE_TEXT(ui().treeRow({"run", "twice"}).siblingAtColumn(4).data().toString(), "computed");
    QCOMPARE(realsAt({{"twice"}, "7"}), std::vector<double>{14});
    ui().trigger("derive");
    ui().find<QCheckBox>("keepDerived")->setChecked(false);
    ui().click("acceptReading");
    QVERIFY(!ui().treeRow({"run", "twice"}).isValid());
  }

  void overridesTheLength() {
    showSteps();
    ui().trigger("overrideRows");
    ui().type("rowsLength", "11");
    ui().click("acceptReading");
    QCOMPARE(rowsShown(), 10);
    ui().type("rowsLength", "4");
    ui().click("acceptReading");
    QCOMPARE(rowsShown(), 4);
  }

  void answersSurviveADerivedEntryAndAVisitAndSayWhenStale() {
    showSteps();
    ui().trigger("findRows");
    ui().enter("findExpression", "action > 6");
    ui().trigger("derive");
    ui().type("definition", "twice = 2 * action");
    ui().click("acceptReading");
    showSteps("other");
    QCOMPARE(rowsOf("foundList"), 0);
    ui().clickRow({"run", "action"});
    QCOMPARE(rowsOf("foundList"), 3);
    COMPARE_TEXT(ui().text("foundStale"), "");
    ui().trigger("reload");
    QCOMPARE(rowsOf("foundList"), 3);
    COMPARE_TEXT(ui().text("foundStale"), "Out of date");
    ui().click("runFind");
    COMPARE_TEXT(ui().text("foundStale"), "");
  }

  void comparesOverlaysAndSubtracts() {
    showSteps("after");
    patchFile(box() / "after/observation.memmap", 56, bytesOf(std::vector<float>{14.5F}));
    showSteps("before");
    ui().trigger("compare");
    ui().enter("atol", "0.6");
    COMPARE_TEXT(ui().text("differencesSummary"), "No differences.");
    ui().enter("atol", "0.1");
    COMPARE_TEXT(ui().cell("differencesList", 0, 3), "1 value, by up to 0.5, first at [4, 2]");
    clickItem("differencesList", 0);
    QCOMPARE(cursorRow(), 4);
    COMPARE_TEXT(workspace().selection().index, ":, 2");
    VERIFY_CONTAINS(plot()->plottable(1)->name(), "after: observation");
    QCOMPARE(ui().find<QCustomPlot>("distributionsPlot")->graphCount(), 2);
    ui().click("showDifference");
    QVERIFY(ui().find("heatmapView")->isVisible());
    QCOMPARE(realsAt({workspace().selection().key, "4"}), (std::vector<double>{0, 0, 0.5}));
  }

  void followsASecondProcessPastTheRecordedLength() {
    TensorDict dict(DictTraits{{100}});
    std::vector<std::uint8_t> values(100);
    std::fill_n(values.begin(), 3, 1);
    dict.set({"next", "reward"}, tensorOf(values, DType::UInt8));
    save(dict, box() / "live", {.filledRows = 3});
    ui().drop({box() / "live"});
    ui().clickRow({"live", "next", "reward"});
    const ui::OpenDatasetPtr first = workspace().focus().dataset;
    ui().trigger("followLive");
    ui().trigger("stayOnNewest");
    QTRY_VERIFY_WITH_TIMEOUT(workspace().focus().dataset != first, 60'000);
    QCOMPARE(rowsShown(), 3);

    QProcess writer;
    writer.start("dd", {"of=" + asText(box() / "live/next/reward.memmap"), "bs=1", "seek=3", "conv=notrunc"});
    for (const std::int64_t filled : {8, 13}) {
      writer.write("12345");
      QTRY_COMPARE_WITH_TIMEOUT(rowsShown(), filled, 60'000);
      QCOMPARE(cursorRow(), filled - 1);
    }
    writer.closeWriteChannel();
    QVERIFY(writer.waitForFinished());

    std::filesystem::rename(box() / "live", box() / "old");
    QTRY_VERIFY_WITH_TIMEOUT(ui().window().statusBar()->currentMessage().contains("Waiting"), 60'000);
    save(steps(), box() / "live");
    QTRY_COMPARE_WITH_TIMEOUT(rowsShown(), 10, 60'000);
    QVERIFY(ui().treeRow({"live", "pixels"}).isValid());
    QCOMPARE(ui().find<QTreeView>("tree")->currentIndex(), ui().treeRow({"live", "next", "reward"}));
  }
};

TDSCOPE_TEST(QuestionsTest);

}  // namespace tdscope::test

#include "questions_test.moc"
