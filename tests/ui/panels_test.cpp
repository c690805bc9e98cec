#include "tests/support/test_registry.h"
#include "tests/ui/window_test.h"

namespace tdscope::test {

class PanelsTest : public WindowTest {
  Q_OBJECT

  QDockWidget* panel(const char* name) { return ui().find<QDockWidget>(name); }

  void clickInTitle(const char* name, const char* button) {
    QTest::mouseClick(panel(name)->findChild<QToolButton*>(button), Qt::LeftButton);
    WindowDriver::settle();
  }

  void chooseLayout(const QString& text) {
    auto* menu = ui().find<QMenu>("layoutsMenu");
    emit menu->aboutToShow();
    const QList<QAction*> actions = menu->actions();
    const auto found = std::ranges::find(actions, text, &QAction::text);
    QVERIFY2(found != actions.end(), qPrintable(text));
    (*found)->trigger();
    WindowDriver::settle();
  }

 private slots:
  void threePinsFitASmallScreen_data() {
    QTest::addColumn<bool>("comeFirst");
    QTest::newRow("pinned one by one") << false;
    QTest::newRow("pinned before their dataset is open") << true;
  }
  void threePinsFitASmallScreen() {
    QFETCH(const bool, comeFirst);
    ui().window().resize(1280, 720);
    if (!comeFirst) showSteps();
    for (const char* key : {"pixels", "action", "observation"}) ui().window().arrangement().addPin({{key}});
    if (comeFirst) showSteps();
    ui().clickRow({"run", "observation"});
    QCOMPARE(ui().window().size(), QSize(1280, 720));
    const QList<QWidget*> pins = ui().window().findChildren<QWidget*>("pinnedPane");
    QCOMPARE(pins.size(), 3);
    for (const QWidget* pin : pins) {
      const QRect place(pin->mapTo(&ui().window(), QPoint()), pin->size());
      QVERIFY(ui().window().rect().contains(place) && place.width() >= 280 && place.height() >= 160);
    }
    const auto* tabs = ui().find<QTabBar>("viewTabs");
    QVERIFY(tabs->width() >= tabs->sizeHint().width());
  }

  void aPanelIsMaximisedAndGoesBack() {
    showSteps();
    ui().clickRow({"run", "action"});
    ui().trigger("showEpisodes");
    const QRect before = panel("episodesPanel")->geometry();
    clickInTitle("episodesPanel", "maximisePanel");
    QCOMPARE(panel("episodesPanel")->size(), ui().find("dockArea")->size());
    QVERIFY(ui().find("play")->isVisible());
    clickInTitle("episodesPanel", "maximisePanel");
    QCOMPARE(panel("episodesPanel")->geometry(), before);
    QVERIFY(ui().find("mainPane")->isVisible() && ui().find("episodesList")->isVisible());
  }

  void aNamedLayoutBringsBackItsPanelsAndPins() {
    showSteps();
    ui().clickRow({"run", "pixels"});
    ui().click("pinButton");
    clickInTitle("treePanel", "floatPanel");
    chooseLayout("&Save this layout as…");
    ui().find<QInputDialog>("layoutName")->setTextValue("mine & yours");
    ui().find<QInputDialog>("layoutName")->accept();
    ui().click("unpin");
    chooseLayout("&Usual");
    QVERIFY(!panel("treePanel")->isFloating());

    ui().restart();
    ui().drop({box() / "run"});
    chooseLayout("mine && yours");
    QVERIFY(panel("treePanel")->isFloating());
    COMPARE_TEXT(ui().text("pinTitle"), "pixels");
  }

  void thePlacesOutlastARestart() {
    ui().window().resize(780, 700);  // Qt shrinks a restored window to the offscreen platform's screen
    showSteps();
    ui().find<QMainWindow>("dockArea")->resizeDocks({panel("treePanel")}, {185}, Qt::Horizontal);
    clickInTitle("detailsPanel", "closePanel");
    for (const char* key : {"pixels", "action", "observation"}) ui().window().arrangement().addPin({{key}});
    WindowDriver::settle();
    const QSize pin = panel("pin of action")->size();
    ui().restart();
    ui().drop({box() / "run"});
    QCOMPARE(panel("treePanel")->width(), 185);
    QCOMPARE(panel("pin of action")->size(), pin);
    QVERIFY(panel("detailsPanel")->isHidden());
  }
};

TDSCOPE_TEST(PanelsTest);

}  // namespace tdscope::test

#include "panels_test.moc"
