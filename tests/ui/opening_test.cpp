#include <filesystem>

#include "tests/cli/run_program.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"
#include "tests/ui/window_driver.h"

namespace tdscope::test {

class OpeningTest : public QObject {
  Q_OBJECT

 private slots:
  void aDroppedFolderShowsItsTree() {
    const Sandbox box;
    save(steps(), box / "run");
    WindowDriver ui;
    QVERIFY(ui.find("welcomePage")->isVisible());
    QVERIFY(ui.drop({box / "run"}));
    const QModelIndex reward = ui.treeRow({"run", "next", "reward"});
    QStringList columns;
    for (int column = 1; column < 5; ++column) columns << reward.siblingAtColumn(column).data().toString();
    QCOMPARE(columns, (QStringList{"[10, 1]", "float32", "40 B", "mapped"}));
    QVERIFY(!ui.find("welcomePage")->isVisible() && ui.find("overviewView")->isVisible());
    QCOMPARE(ui.cell("overviewList", 0, 5), "29");
  }

  void filesAndParentFoldersDoTheObviousThing() {
    const Sandbox box;
    for (const char* name : {"one", "two", "runs/a", "runs/b"}) save(steps(), box / name);
    WindowDriver ui;
    QVERIFY(ui.drop({box / "one/meta.json", box / "runs", box / "two/next/reward.memmap"}));
    QCOMPARE(ui.window().workspace().count(), 4);
    QCOMPARE(ui.text("focusTitle"), "two / next / reward");
    QVERIFY(ui.drop({box / "one"}));
    QCOMPARE(ui.window().workspace().count(), 4);
    QVERIFY(!ui.drop({"https://example.org/data"}));
  }

  void datasetsOfOneNameAreToldApartByTheirFolders() {
    const Sandbox box;
    for (const char* name : {"run_1/last/buffer", "run_11/last/buffer"}) save(steps(), box / name);
    WindowDriver ui;
    QVERIFY(ui.drop({box / "run_1/last/buffer", box / "run_11/last/buffer"}));
    QVERIFY(ui.treeRow({"run_1/last/buffer"}).isValid());
    QVERIFY(ui.window().windowTitle().startsWith("run_11/last/buffer"));
    ui.window().workspace().close(0);
    QVERIFY(ui.treeRow({"buffer"}).isValid());
  }

  void aWrongPathSaysWhatWasExpectedAndTheRestOpen() {
    const Sandbox box;
    save(steps(), box / "run");
    writeFile(box / "<b>notes.txt", "hello");
    WindowDriver ui;
    ui.drop({box / "<b>notes.txt", box / "run"});
    VERIFY_CONTAINS(ui.text("bannerText"), "<b>notes.txt: is not a dataset; expected");
    QCOMPARE(ui.find<QLabel>("bannerText")->textFormat(), Qt::PlainText);
    QVERIFY(ui.treeRow({"run"}).isValid());
  }

  void fileOpenAndRecentDatasets() {
    const Sandbox box;
    save(steps(), box / "run");
    WindowDriver ui;
    QTest::keyClick(&ui.window(), Qt::Key_O, Qt::ControlModifier);
    ui.answerFileDialog("openDialog", box / "run");
    QVERIFY(ui.treeRow({"run"}).isValid() && ui.window().workspace().count() == 1);

    ui.restart();
    QCOMPARE(ui.find<QMenu>("recentMenu")->actions().front()->text(), asText(box / "run"));
    QTest::mouseClick(ui.find<QListWidget>("recentList")->viewport(), Qt::LeftButton, {}, {40, 10});
    QTRY_VERIFY(ui.treeRow({"run"}).isValid());
  }

  void theSampleIsOneClickAway() {
    WindowDriver ui;
    ui.click("welcomeSample");
    ui.clickRow({"pendulum", "next", "reward"});
    QCOMPARE(ui.text("statNan"), "1");
    QCOMPARE(ui.text("statCount"), "2,000");
    ui.click("filledOnly");
    QCOMPARE(ui.text("statCount"), "5,000");
  }

  void theFilterKeepsMatchesAndTheirParents() {
    const Sandbox box;
    save(steps(), box / "run");
    WindowDriver ui;
    ui.drop({box / "run"});
    ui.clickRow({"run", "action"});
    ui.type("keyFilter", "REW next/");
    QVERIFY(ui.treeRow({"run", "next", "reward"}).isValid() && !ui.treeRow({"run", "next", "done"}).isValid() &&
            !ui.treeRow({"run", "action"}).isValid());
    ui.type("keyFilter", "zzz");
    QVERIFY(ui.find("noMatch")->isVisible());
    ui.type("keyFilter", "");
    QCOMPARE(ui.find<QTreeView>("tree")->currentIndex(), ui.treeRow({"run", "action"}));
  }

  void aDamagedLeafSaysWhyAndReloadRecovers() {
    const Sandbox box;
    save(steps(), box / "run");
    const std::string content = readFile(box / "run/action.memmap");
    WindowDriver ui;
    ui.drop({box / "run"});
    std::filesystem::resize_file(box / "run/action.memmap", 0);
    ui.clickRow({"run", "action"});
    VERIFY_CONTAINS(ui.text("viewFailure"), "action.memmap: was truncated");
    ui.click("retryView");
    VERIFY_CONTAINS(ui.find<QPlainTextEdit>("nodeText")->toPlainText(), "action.memmap: is too short");
    QCOMPARE(ui.treeRow({"run"}).siblingAtColumn(4).data().toString(), "1 damaged");
    writeFile(box / "run/action.memmap", content);
    ui.trigger("reload");
    QCOMPARE(ui.text("statMax"), "9");
  }

  void aFileWithoutMetadataIsReadAsTheUserSays() {
    const Sandbox box;
    writeFile(box / "lost/x.memmap", bytesOf(std::vector<float>{1, 2, 3, 4, 5, 6}));
    WindowDriver ui;
    ui.drop({box / "lost/x.memmap"});
    VERIFY_CONTAINS(ui.text("bannerText"), "no usable meta.json");
    ui.trigger("readAs");
    ui.type("rawShape", "-1, 4");
    QVERIFY(!ui.find("acceptRaw")->isEnabled());
    ui.type("rawShape", "-1, 3");
    ui.click("acceptRaw");
    QCOMPARE(ui.text("resultShape") + " " + ui.text("statMax"), "→ [2, 3] float32 6");
  }

  void aFileOfNoKnownFormatCanBeReadAsBareValues() {
    const Sandbox box;
    writeFile(box / "run/notes.txt", "no dataset");
    writeFile(box / "train=1.v2.bin", bytesOf(std::vector<std::uint16_t>{1, 2, 50256, 4, 5, 6}));
    WindowDriver ui;
    ui.drop({box / "run"});
    VERIFY_CONTAINS(ui.text("bannerText"), "is not a dataset");
    QVERIFY(ui.window().findChild<QWidget*>("bannerOffer")->isHidden());
    ui.drop({box / "train=1.v2.bin"});
    VERIFY_CONTAINS(ui.text("bannerText"), "is not a dataset");
    ui.click("bannerOffer");
    ui.choose("rawDType", "uint16");
    ui.type("rawShape", "-1, 3");
    ui.click("acceptRaw");
    QCOMPARE(ui.text("resultShape") + " " + ui.text("statMax"), "→ [2, 3] uint16 50256");
  }

  void dottedNamesCanBeGroupedAndStacksShowTheirSharedKeys() {
    const Sandbox box;
    TensorDict member;
    member.set({"layer.bias"}, counting({2}));
    save(TensorDict::lazyStack({member, member}, 0), box / "run");
    WindowDriver ui;
    ui.drop({box / "run"});
    ui.trigger("groupDots");
    ui.clickRow({"run", "layer", "bias"});
    QCOMPARE(ui.text("resultShape"), "→ [2, 2] int64");
    VERIFY_CONTAINS(ui.text("storageVerdict"), "gathered from the stack's members");
  }

  void closingTheLastDatasetShowsTheWelcomePage() {
    const Sandbox box;
    for (const char* name : {"a", "b"}) save(steps(), box / name);
    WindowDriver ui;
    ui.drop({box.path()});
    ui.trigger("release");
    QCOMPARE(ui.text("focusTitle"), "a");
    ui.trigger("release");
    QVERIFY(ui.find("welcomePage")->isVisible() && !ui.window().findChild<QAction*>("createLike")->isEnabled());
  }

  void theProgramTakesPathsAndScreenshots() {
    const Sandbox box;
    save(steps(), box / "run");
    QCOMPARE(
        runShell(box.path(), "tdscope run --select next/reward --index -5: --view line --screenshot line.png").status,
        0);
    QCOMPARE(
        runShell(box.path(), "tdscope run --select next/reward --index -5: --view table --screenshot table.png").status,
        0);
    QVERIFY(!QImage(asText(box / "line.png")).isNull() &&
            QImage(asText(box / "line.png")) != QImage(asText(box / "table.png")));
    const ProgramRun wrong = runShell(box.path(), "tdscope run --select nothing --screenshot x.png");
    QCOMPARE(wrong.status, 2);
    VERIFY_CONTAINS(wrong.err, "nothing: no such key");
  }
};

TDSCOPE_TEST(OpeningTest);

}  // namespace tdscope::test

#include "opening_test.moc"
