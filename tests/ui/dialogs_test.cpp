#include <latch>

#include "core/open/open.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"
#include "tests/ui/window_driver.h"
#include "ui/dialogs/plan_model.h"

namespace tdscope::test {

class DialogsTest : public QObject {
  Q_OBJECT

  void choose(const char* box, const QString& start) const {
    auto* combo = m_ui->find<QComboBox>(box);
    QTRY_VERIFY_WITH_TIMEOUT(combo->findText(start, Qt::MatchStartsWith) >= 0, 60'000);
    combo->setCurrentIndex(combo->findText(start, Qt::MatchStartsWith));
  }
  void awaitPlan() const {
    QTRY_VERIFY_WITH_TIMEOUT(m_ui->find("runAction")->isEnabled(), 60'000);
    WindowDriver::settle();
  }
  [[nodiscard]] QString planned(int row, ui::PlanModel::Column column) const {
    return m_ui->cell("planTable", row, column);
  }

  void saveAs(const char* action, const std::string& name) const {
    m_ui->trigger(action);
    m_ui->answerFileDialog("exportDialog", *m_box / name);
    QTRY_COMPARE(m_ui->text("bannerText"), "Exported to " + asText(*m_box / name));
  }

  std::optional<Sandbox> m_box;
  std::optional<WindowDriver> m_ui;

 private slots:
  void init() {
    save(steps(), m_box.emplace() / "run");
    m_ui.emplace().drop({*m_box / "run"});
  }
  void cleanup() { m_ui.reset(); }

  void createLikePlansRunsAndOpensTheResult() {
    m_ui->trigger("createLike");
    m_ui->type("scopeIndex", "0");
    m_ui->type("batchSize", "1000000");
    QCOMPARE(m_ui->cell("keyChoices", 2, 0), "pixels");
    auto* keys = m_ui->find<QTreeView>("keyChoices");
    QTest::mouseClick(keys->viewport(), Qt::LeftButton, {},
                      keys->visualRect(keys->model()->index(2, 0)).topLeft() + QPoint(8, 8));
    QTest::mouseClick(keys->viewport(), Qt::LeftButton, {}, keys->visualRect(keys->model()->index(0, 1)).center());
    QTest::keyClicks(keys->findChild<QComboBox*>(), "bf");
    awaitPlan();
    QCOMPARE(planned(0, ui::PlanModel::ShapeColumn) + planned(0, ui::PlanModel::DTypeColumn),
             "[1000000, 3]float32 → bfloat16");
    VERIFY_CONTAINS(m_ui->text("planSummaryText"), "4 of 4 leaves will be mapped");
    m_ui->trigger("commandLineCopy");
    VERIFY_CONTAINS(QApplication::clipboard()->text(), "--index 0 --select observation");
    VERIFY_CONTAINS(m_ui->text("pythonLine"), ".expand(1000000).memmap_like(");
    QVERIFY(!fileStatus(*m_box / "run-like"));

    m_ui->click("runAction");
    VERIFY_CONTAINS(m_ui->text("planSummaryText"), "Done. 4 of 4 leaves mapped, as checked against the kernel");
    m_ui->click("cancelAction");
    QCOMPARE(m_ui->treeRow({"run-like"}).siblingAtColumn(4).data().toString(), "mapped");
    QVERIFY(!m_ui->treeRow({"run-like", "pixels"}).isValid());
  }

  void createLikeMakesAnEmptyBufferAndSaysHowToLoadIt() {
    m_ui->trigger("createLike");
    m_ui->find<QAbstractButton>("asBuffer")->click();
    QTRY_VERIFY(m_ui->text("pythonLine").contains("LazyMemmapStorage(10, "));
    awaitPlan();
    m_ui->click("runAction");
    VERIFY_CONTAINS(m_ui->text("planSummaryText"), "Done. 5 of 5 leaves mapped");
    QCOMPARE(openDataset(*m_box / "run-like")->rows.filledRows, 0);
  }

  void aRefusedPlanCannotBeRun() {
    m_ui->trigger("createLike");
    m_ui->type("destination", asText(*m_box / "run/inside"));
    QTRY_VERIFY(m_ui->text("planErrorText").contains("inside the source"));
    QVERIFY(!m_ui->find("runAction")->isEnabled());
    m_ui->type("batchSize", "many");
    QTRY_VERIFY(m_ui->text("planErrorText").contains("must be a whole number"));
  }

  void moveShowsWhatStaysMappedAndStopsAtALoss() {
    m_ui->trigger("moveToDevice");
    awaitPlan();
    VERIFY_CONTAINS(m_ui->text("planSummaryText"), "5 of 5 leaves will be mapped. Takes no private memory");
    choose("dtype", "int8");
    QTRY_VERIFY(m_ui->text("lossesText").contains("int8 cannot hold: pixels"));
    QVERIFY(!m_ui->find("runAction")->isEnabled());
    m_ui->click("allowLoss");
    awaitPlan();
    choose("dtype", "float16");
    awaitPlan();
    QVERIFY(!m_ui->find("allowLoss")->isVisible());
    QCOMPARE(planned(0, ui::PlanModel::AfterColumn) + " " + planned(1, ui::PlanModel::AfterColumn), "copied mapped");
    QCOMPARE(planned(0, ui::PlanModel::WhyColumn), "copied: float32 to float16 needs new memory");
    m_ui->click("runAction");
    m_ui->click("cancelAction");
    QCOMPARE(m_ui->treeRow({"run as float16 on cpu"}).siblingAtColumn(4).data().toString(), "3 of 5 mapped");
  }

  void aSaveThatWouldLoseDataAsksFirst() {
    writeFile(*m_box / "run/pixels.memmap", "cut");
    m_ui->trigger("reload");
    m_ui->trigger("saveCopy");
    m_ui->type("destination", asText(*m_box / "copy.h5"));
    QTRY_VERIFY(m_ui->text("lossesText").contains("damaged entries: pixels"));
    QCOMPARE(m_ui->find<QComboBox>("copyFormat")->currentText(), "HDF5");
    QVERIFY(!m_ui->find("runAction")->isEnabled());
    m_ui->click("allowLoss");
    awaitPlan();
    m_ui->click("runAction");
    VERIFY_CONTAINS(m_ui->text("planErrorText"), "The copy loses damaged entries: pixels");
    m_ui->click("cancelAction");
    COMPARE_TEXT(openDataset(*m_box / "copy.h5")->format, "HDF5 file");
  }

  void movedDataIsBrowsableMovableAndReleased() {
    for (const char* device : {"opencl:0", "ram", "shm"}) {
      m_ui->trigger("moveToDevice");
      choose("device", device);
      m_ui->click("runAction");
      QCOMPARE(m_ui->text("planErrorText"), "");
      m_ui->click("cancelAction");
    }
    m_ui->clickRow({"run on opencl:0 on ram on shm", "observation"});
    QCOMPARE(m_ui->cell("valuesTable", 9, 2), "29");
    const std::string shared = m_ui->window().workspace().focus().dataset->path;
    QVERIFY(isDataset(shared));
    m_ui->trigger("release");
    QVERIFY(!fileStatus(shared));
  }

  void aRunCanBeCancelledAndLeavesNothing() {
    m_ui->trigger("saveCopy");
    awaitPlan();
    // With every thread for actions taken, the run cannot finish before the click.
    const auto gate = std::make_shared<std::latch>(1);
    std::list<ui::LatestJob> blockers;
    for (int i = 0; i < 8; ++i)
      blockers.emplace_back(Lane::Action)
          .start(
              {}, [gate](const Job&) { return gate->wait(), true; }, [](bool) {});
    QTest::mouseClick(m_ui->find("runAction"), Qt::LeftButton);
    QTest::mouseClick(m_ui->find("cancelAction"), Qt::LeftButton);
    gate->count_down();
    QTRY_COMPARE(m_ui->text("planErrorText"), "Cancelled. Nothing was made.");
    QCOMPARE(listFolder(m_box->path()), std::vector<std::string>{"run"});
    m_ui->click("runAction");
    QCOMPARE(readFile(*m_box / "run-copy/pixels.memmap"), readFile(*m_box / "run/pixels.memmap"));
  }

  void aCopyCanBeAnArchive() {
    m_ui->trigger("saveCopy");
    QTest::keyClick(m_ui->find("copyFormat"), Qt::Key_Down);
    m_ui->click("runAction");
    m_ui->click("cancelAction");
    QCOMPARE(m_ui->text("focusTitle") + " " + m_ui->text("dictKind"), "run-copy.tdz tdz archive");
  }

  void valuesAndPlotsAreExported() {
    m_ui->clickRow({"run", "action"});
    m_ui->type("indexEdit", "7:");
    m_ui->clickTab("Line");
    saveAs("exportValues", "a.csv");
    COMPARE_TEXT(readFile(*m_box / "a.csv"), "7\n8\n9\n");
    saveAs("exportPicture", "a.png");
    QCOMPARE(QImage(asText(*m_box / "a.png")).size(), m_ui->find("plot")->size());
    saveAs("exportPicture", "a.pdf");
    QVERIFY(readFile(*m_box / "a.pdf").starts_with("%PDF"));
  }
};

TDSCOPE_TEST(DialogsTest);

}  // namespace tdscope::test

#include "dialogs_test.moc"
