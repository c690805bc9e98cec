#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"
#include "tests/ui/window_test.h"
#include "ui/views/image/picture_canvas.h"

namespace tdscope::test {

class NavigationTest : public WindowTest {
  Q_OBJECT

  [[nodiscard]] int pinnedRed() { return qRed(ui().find<ui::PictureCanvas>("canvas")->image().pixel(0, 0)); }
  QUrl m_opened;

 public slots:
  void openUrl(const QUrl& url) { m_opened = url; }

 private slots:
  void theAxisControlsAndTheIndexBarMirrorEachOther() {
    showSteps();
    ui().clickRow({"run", "pixels"});
    ui().type("indexEdit", "2:8, ..., -1");
    QVERIFY(ui().text("axisItem0") == "2:8" && ui().text("axisItem1").isEmpty());
    QCOMPARE(ui().find<QSlider>("axisSlider3")->value(), 2);
    ui().find<QSlider>("axisSlider1")->setValue(3);
    WindowDriver::settle();
    ui().type("axisItem3", "");
    QCOMPARE(ui().text("indexEdit"), "2:8, 3");
    QCOMPARE(ui().text("resultShape"), "→ [6, 6, 3] uint8");
  }

  void backAndForwardRestoreTheKeyAndItsIndex() {
    showSteps();
    ui().clickRow({"run", "observation"});
    ui().type("indexEdit", ":, 2");
    ui().clickRow({"run", "action"});
    ui().trigger("back");
    QVERIFY(ui().text("focusTitle") == "run / observation" && ui().text("indexEdit") == ":, 2");
    ui().trigger("forward");
    QCOMPARE(ui().text("focusTitle"), "run / action");
    QVERIFY(!ui().window().findChild<QAction*>("forward")->isEnabled());
    ui().trigger("release");
    QVERIFY(!ui().window().findChild<QAction*>("back")->isEnabled());
  }

  void aDatasetClosedBeforeItIsShownLeavesNoHistory() {
    save(steps(), box() / "run");
    ui().window().opener().open({box() / "run"}, [this](const QStringList&) { ui().window().workspace().close(0); });
    WindowDriver::settle();
    QCOMPARE(ui().window().workspace().count(), 0);
    QVERIFY(!ui().window().findChild<QAction*>("back")->isEnabled());
  }

  void aNodeThatWasLeftBeforeItWasShownIsInTheHistory() {
    save(steps(), box() / "run");
    ui().window().opener().open({box() / "run"},
                                [this](const QStringList&) { ui().window().workspace().select(0, {"action"}); });
    WindowDriver::settle();
    ui().trigger("back");
    QCOMPARE(ui().text("focusTitle"), "run");
  }

  void nothingActsOnTheFocusBeforeThereIsOne() {
    add(inMemory(steps()));
    QVERIFY(!ui().window().workspace().focus().dataset);
    QVERIFY(!ui().find("prefetch")->isEnabled() && !ui().find("evict")->isEnabled());
  }

  void closingADatasetWhileItIsRefreshedLeavesNoFocus() {
    showSteps();
    ui::Workspace& workspace = ui().window().workspace();
    const ui::OpenDatasetPtr old = workspace.dataset(0);
    workspace.refresh(0, std::make_shared<const ui::OpenDataset>(old->service(), old->ask(ReopenRequest{}), Job()));
    workspace.close(0);
    QVERIFY(!workspace.focus().dataset);
    QVERIFY(!ui().window().findChild<QAction*>("release")->isEnabled());
  }

  void aPinnedViewPlaysAlongAndAppliesToTheNextRun() {
    showSteps();
    ui().clickRow({"run", "pixels"});
    ui().click("pinButton");
    ui().clickRow({"run", "action"});
    ui().clickTab("Line");
    ui().click("log");
    ui().enter("rowEdit", "3");
    QCOMPARE(pinnedRed(), 3 * 72);

    ui().restart();
    showSteps("next");
    ui().clickRow({"next", "action"});
    QCOMPARE(ui().text("pinTitle"), "pixels");
    QCOMPARE(plot()->yAxis->scaleType(), QCPAxis::stLogarithmic);
    ui().trigger("nextRow");
    QCOMPARE(pinnedRed(), 72);

    ui().click("holdPin");
    showSteps("third");
    QCOMPARE(ui().text("pinTitle"), "next / pixels");
    ui().click("unpin");
    QCOMPARE(ui().text("pinTitle"), "");
  }

  void aKeyDroppedOnATableIsPinnedAndHidesWhereItIsAbsent() {
    showSteps();
    ui().clickRow({"run", "action"});
    ui().dragKey({"run", "pixels"}, ui().find("valuesTable"));
    QCOMPARE(ui().text("pinTitle"), "pixels");
    show(counting({4}));
    QCOMPARE(ui().text("pinTitle"), "");
  }

  void aRingBufferIsShownAsStoredUntilSwitched() {
    showSteps("run", {.filledRows = 10, .oldestRow = 7});
    ui().clickRow({"run", "action"});
    QVERIFY(ui().cell("valuesTable", 0, 0) == "0");
    ui().click("filledOnly");
    QVERIFY(ui().cell("valuesTable", 0, 0) == "7" && ui().cell("valuesTable", 3, 0) == "0");
    ui().enter("rowEdit", "5");
    QCOMPARE(ui().text("lastRow"), "stored at row 2");
    ui().click("filledOnly");
    QVERIFY(ui().cell("valuesTable", 0, 0) == "0" && ui().text("rowEdit") == "2");
  }

  void goToKeyFindsAKeyInAnyDataset() {
    showSteps();
    show(counting({4}));
    ui().trigger("goToKey");
    ui().type("pickerWords", "NEXT");
    QTest::keyClick(ui().find("pickerWords"), Qt::Key_Down);
    QTest::keyClick(ui().find("pickerWords"), Qt::Key_Return);
    QTRY_COMPARE(ui().text("focusTitle"), "run / next / reward");
  }

  void theContextMenuCopiesPythonAndShowsTheFolder() {
    showSteps();
    ui().clickRow({"run", "next", "reward"});
    ui().type("indexEdit", "2:5");
    QContextMenuEvent request(QContextMenuEvent::Keyboard, {5, 5}, {5, 5});
    QApplication::sendEvent(ui().find<QTableView>("valuesTable"), &request);
    const QList<QAction*> offered = ui().find<QMenu>("viewMenu")->actions();
    ui().find<QMenu>("viewMenu")->close();
    for (const char* name : {"copyCells", "copyKey", "copyPython", "showInFolder"})
      QVERIFY2(offered.contains(ui().window().findChild<QAction*>(name)), name);
    ui().trigger("copyPython");
    VERIFY_CONTAINS(QApplication::clipboard()->text(), "load_memmap('" + box() / "run" + "')['next']['reward'][2:5]");
    QDesktopServices::setUrlHandler("file", this, "openUrl");
    ui().trigger("showInFolder");
    QDesktopServices::unsetUrlHandler("file");
    COMPARE_TEXT(m_opened.toLocalFile(), box() / "run/next");
  }

  void tabGoesThroughTheWindowInOrderAndEveryStopHasAName() {
    showSteps();
    ui().clickRow({"run", "observation"});
    ui().clickTab("Line");
    ui().find("keyFilter")->setFocus();
    QStringList stops;
    for (int i = 0; i < 60 && (stops.isEmpty() || !ui().find("keyFilter")->hasFocus()); ++i) {
      QWidget* stop = QApplication::focusWidget();
      stops << stop->objectName();
      QVERIFY2(!stop->accessibleName().isEmpty() || qobject_cast<QAbstractButton*>(stop) != nullptr,
               qPrintable(stops.back()));
      QTest::keyClick(stop, Qt::Key_Tab);
    }
    qsizetype last = -1;
    for (const char* name : {"tree", "indexEdit", "axisItem1", "viewTabs", "average", "plot", "rowEdit", "evict"})
      QVERIFY2(std::exchange(last, stops.indexOf(name)) < stops.indexOf(name), qPrintable(stops.join(' ')));
  }

  void everyShortcutIsListedAndHasOneMeaning() {
    showSteps();
    ui().trigger("listShortcuts");
    QStringList listed;
    for (const QLabel* label : ui().find("shortcutList")->findChildren<QLabel*>()) listed << label->text();
    for (const QAction* action : ui().window().findChildren<QAction*>()) {
      const QString keys = action->shortcut().toString(QKeySequence::NativeText);
      QVERIFY2(keys.isEmpty() || keys == "F1" || listed.count(keys) == 1, qPrintable(keys));
    }
  }

  void theLayoutIsRestoredAndFitsASmallScreen() {
    showSteps();
    ui().clickRow({"run", "pixels"});
    for (int i = 0; i < 3; ++i) ui().trigger("pinView");
    const QSize least = ui().window().minimumSizeHint();
    QVERIFY2(least.width() <= 1280 && least.height() <= 680, qPrintable(QDebug::toString(least)));
    ui().trigger("showDetails");
    ui().restart();
    ui().drop({box() / "run"});
    QVERIFY(!ui().find("statisticsPanel")->isVisible());
    QCOMPARE(ui().window().findChildren<QWidget*>("pinnedPane").size(), 3);
  }
};

TDSCOPE_TEST(NavigationTest);

}  // namespace tdscope::test

#include "navigation_test.moc"
