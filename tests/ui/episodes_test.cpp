#include <QSpinBox>

#include "core/open/open.h"
#include "tests/support/step_fixtures.h"
#include "tests/support/test_registry.h"
#include "tests/ui/window_test.h"
#include "ui/panels/view_pane.h"

namespace tdscope::test {

class EpisodesTest : public WindowTest {
  Q_OBJECT

  static constexpr int kMark = 1;
  static constexpr int kReturn = 3;
  static constexpr int kPatience = 60'000;

  void review(const TensorDict& dict) {
    save(dict, box() / "run");
    ui().drop({box() / "run"});
    ui().click("reviewButton");
  }

  void press(Qt::Key key) {
    QTest::keyClick(ui().window().windowHandle(), key);
    WindowDriver::settle();
  }

  void chooseFromMenu(const char* action) {
    emit ui().find<QToolButton>("episodeMenu")->menu()->aboutToShow();
    ui().trigger(action);
  }

  void sortBy(int column) {
    QHeaderView* header = ui().find<QTableView>("episodesList")->horizontalHeader();
    QTest::mouseClick(header->viewport(), Qt::LeftButton, {}, {header->sectionViewportPosition(column) + 12, 5});
    WindowDriver::settle();
  }

  QString columnOfList(int column) {
    QStringList cells;
    for (int row = 0; row < rowsOf("episodesList"); ++row) cells << ui().cell("episodesList", row, column);
    return cells.join('|');
  }

  /// What each pin shows.
  std::vector<Selection> pinned() {
    std::vector<Selection> shown;
    for (const QWidget* pin : ui().window().findChildren<QWidget*>("pinnedPane"))
      shown.push_back(pin->findChild<ui::ViewPane*>()->focus().subject.selection);
    return shown;
  }

 private slots:
  void aReviewShowsCamerasTextActionsAndRewardAndPlays() {
    review(demonstrations());
    COMPARE_TEXT(ui().text("stepLayout"), "Layout: robomimic");
    QCOMPARE(workspace().selection().key, Key{"actions"});
    QVERIFY(ui().find<QToolButton>("play")->isChecked());
    clickItem("episodesList", 1);
    QStringList shown;
    for (const Selection& pin : pinned()) shown << asText(formatKey(pin.key) + " " + pin.index);
    COMPARE_TEXT(shown.join('|'), "obs/front 3:7|obs/wrist 3:7|task 3:7|rewards 3:7");
    QCOMPARE(workspace().marks(0, ui::Mark::EpisodeStart).rows, (std::vector<std::int64_t>{0, 3, 7}));
    QCOMPARE(ui().find<QCustomPlot>("returnsPlot")->graph(0)->dataMainValue(1), 18.0);

    ui().trigger("asSteps");
    QVERIFY(ui().treeRow({"run", "data", "demo_2"}).isValid());
  }

  void oneKeyMarksAndTheMarksLastAndAreSaved() {
    review(demonstrations());
    ui().window().activateWindow();
    QVERIFY(QTest::qWaitForWindowActive(&ui().window()));
    press(Qt::Key_K);
    press(Qt::Key_D);
    COMPARE_TEXT(workspace().episode(), "7:10");
    press(Qt::Key_N);
    for (const Qt::Key key : {Qt::Key_O, Qt::Key_D, Qt::Key_D, Qt::Key_Return}) press(key);
    COMPARE_TEXT(columnOfList(kMark), "keep|drop|");

    ui().restart();
    ui().drop({box() / "run"});
    ui().trigger("showEpisodes");
    VERIFY_CONTAINS(ui().text("episodesSummary"), "3 episodes, 1 kept, 1 dropped");
    clickItem("episodesList", 2);
    COMPARE_TEXT(ui().text("episodeNote"), "odd");
    ui().click("saveEpisodes");
    ui().click("acceptEpisodes");
    ui().answerFileDialog("saveRowsDialog", box() / "kept.h5");
    VERIFY_CONTAINS(ui().find<QPlainTextEdit>("episodesPython")->toPlainText(), box() / "kept.h5");
    QCOMPARE(realsOf(resolveValues(*openDataset(box() / "kept.h5", {}, {.asSteps = true}), {{"rewards"}})),
             (std::vector<double>{0, 1, 2, 7, 8, 9}));
  }

  void aSaveThatWouldLoseDataWaitsForTheBoxBesideTheList() {
    TensorDict dict = demonstrations();
    dict.set({"data", "demo_0", "force"}, counting({3}));
    review(dict);
    ui().click("saveEpisodes");
    ui().click("saveAsCheckpoint");
    ui().find<QSpinBox>("capacity")->setValue(500);
    ui().click("acceptEpisodes");
    ui().answerFileDialog("saveRowsDialog", box() / "kept");
    VERIFY_CONTAINS(ui().text("lossesText"), "data/*/force");
    QVERIFY(!ui().find("saveWithLoss")->isEnabled() && !fileStatus(box() / "kept"));
    ui().click("allowLoss");
    ui().click("saveWithLoss");
    VERIFY_CONTAINS(ui().find<QPlainTextEdit>("episodesPython")->toPlainText(), "LazyMemmapStorage(500,");
  }

  void addsAColumnAndFiltersAndSorts() {
    review(demonstrations());
    sortBy(kReturn);
    COMPARE_TEXT(columnOfList(kReturn), "24|18|3");
    ui().click("addColumn");
    ui().type("columnDefinition", "task");
    ui().click("acceptEpisodes");
    ui().enter("episodeFilter", "contains(task, 'cup')");
    COMPARE_TEXT(columnOfList(kReturn + 1), "push the cup|lift the cup");
    ui().enter("episodeFilter", "retrun > 0");
    VERIFY_CONTAINS(ui().text("episodesSummary"), "retrun");
  }

  void overlaysTheSelectedFromTheirFirstSteps() {
    review(demonstrations());
    clickItem("episodesList", 2, Qt::ControlModifier);
    chooseFromMenu("overlayEpisodes");
    auto* overlay = ui().find<QCustomPlot>("overlayPlot");
    QCOMPARE(overlay->plottableCount(), 2);
    COMPARE_TEXT(overlay->plottable(1)->name(), "demo_10");
    QCOMPARE(overlay->xAxis->range(), QCPRange(-0.5, 2.5));
  }

  void pinsAndBoundariesFollowTheChosenEnvironment() {
    TensorDict dict(DictTraits{{4, 2}});
    dict.set({"action"}, counting({4, 2, 3}, DType::Float32));
    dict.set({"next", "reward"}, counting({4, 2, 1}, DType::Float32));
    dict.set({"next", "done"}, digitsOf("00011000", DType::Bool, Shape{4, 2, 1}));
    review(dict);
    QCOMPARE(rowsOf("episodesList"), 4);
    for (int row = 0; row < 4; ++row) {
      clickItem("episodesList", row);
      const std::vector<double> rewards = realsAt(pinned().at(0));
      QCOMPARE(QString::number(std::accumulate(rewards.begin(), rewards.end(), 0.0)),
               ui().cell("episodesList", row, kReturn));
      const std::int64_t environment = std::llround(rewards[0]) % 2;
      QCOMPARE(workspace().marks(0, ui::Mark::EpisodeStart).rows, (std::vector<std::int64_t>{0, 3 - environment}));
    }
  }

  void namedKeysAndChannelsAreRemembered() {
    save(groupOf({{"fin", digitsOf("0010001000")}, {"arm", counting({10, 2}, DType::Float32)}}), box() / "odd");
    ui().drop({box() / "odd"});
    ui().trigger("overrideRows");
    ui().type("doneKey", "fin");
    ui().click("acceptReading");
    ui().clickRow({"odd", "arm"});
    ui().trigger("nameChannels");
    ui().type("channelNames", "['shoulder', 'elbow']");
    ui().click("acceptReading");

    ui().restart();
    ui().drop({box() / "odd"});
    ui().trigger("showEpisodes");
    QCOMPARE(rowsOf("episodesList"), 3);
    ui().clickRow({"odd", "arm"});
    ui().clickTab("Line");
    plot()->replot();
    auto* elbow = qobject_cast<QCPPlottableLegendItem*>(plot()->legend->item(1));
    COMPARE_TEXT(elbow->plottable()->name(), "elbow");
    QTest::mouseClick(plot(), Qt::LeftButton, {}, elbow->outerRect().center());
    WindowDriver::settle();
    for (int i = 0; i < plot()->plottableCount(); ++i) {
      const QCPAbstractPlottable* line = plot()->plottable(i);
      if (line->name() == "elbow" || line->name() == "shoulder") QCOMPARE(line->visible(), line->name() == "shoulder");
    }
  }

  void followsARingWithItsZoomAndTellsOfNan() {
    RingWriter ring(box() / "ring", 40);
    ui().drop({box() / "ring"});
    ui().trigger("followLive");
    const auto write = [&](std::string_view steps, const char* summary) {
      ring.write(steps);
      QTRY_VERIFY2_WITH_TIMEOUT(ui().text("liveSummary").contains(summary), qPrintable(ui().text("liveSummary")),
                                kPatience);
      QTRY_VERIFY_WITH_TIMEOUT(workspace().focus().dataset == workspace().newest(0), kPatience);
      WindowDriver::settle();
    };
    QTRY_VERIFY_WITH_TIMEOUT(ui().text("liveSummary").contains("steps/s"), kPatience);
    write(".........d.........d", "2 episodes");
    QCOMPARE(ui().find<QProgressBar>("liveFill")->text(), "50%");
    ui().clickRow({"ring", "observation"});
    plot()->xAxis->setRange(4, 12);
    write(".........d.....", "4 episodes");
    QCOMPARE(plot()->xAxis->range(), QCPRange(4, 12));
    QCOMPARE(ui().find<QCustomPlot>("liveReturns")->graph(0)->dataMainValue(2), 255.0);
    write("....d..n", "5 episodes");
    QTRY_VERIFY_WITH_TIMEOUT(ui().text("bannerText").contains("observation: 1 new NaN"), kPatience);
    ui().click("bannerOffer");
    const RowAxis& rows = workspace().focus().subject.rows;
    QCOMPARE(rows.ring.storedRow(rows.rowAt(workspace().position(rows))), 2);
  }
};

TDSCOPE_TEST(EpisodesTest);

}  // namespace tdscope::test

#include "episodes_test.moc"
