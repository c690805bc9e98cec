#include <QTextEdit>

#include <latch>

#include "core/dict/walk.h"
#include "core/tensor/sources/derived.h"
#include "tests/fuzz/sample_stores.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"
#include "tests/ui/window_test.h"
#include "ui/panels/strip.h"
#include "ui/views/image/picture_canvas.h"
#include "ui/views/record/record_cards.h"

namespace tdscope::test {

class ViewsTest : public WindowTest {
  Q_OBJECT

  /// Zeros, with a spike and a NaN.
  static Tensor needleInAHaystack(std::int64_t before, std::int64_t after) {
    const auto zeros = [](std::int64_t count) { return zeroBytesTensor(DType::Float32, {count}); };
    return concatenated({zeros(before), tensorOf<float>({42}, DType::Float32), zeros(after),
                         tensorOf<float>({NAN}, DType::Float32), zeros(after)},
                        DType::Float32);
  }

 private slots:
  void theIndexBarSlicesAndExplainsMistakes() {
    showSteps();
    ui().clickRow({"run", "observation"});
    ui().type("indexEdit", "2:5, 1");
    QCOMPARE(ui().text("resultShape"), "→ [3] float32");
    QCOMPARE(ui().cell("valuesTable", 2, 0), "13");
    QCOMPARE(ui().text("statMean"), "10");
    QTest::keyClicks(ui().find("indexEdit"), "0");
    QTRY_COMPARE(ui().text("indexErrorText"), "Index 10 is out of range for dimension 1 of size 3");
    QCOMPARE(ui().text("statMean"), "10");
  }

  void theIndexIsKeptWhereItFits() {
    showSteps();
    ui().clickRow({"run", "observation"});
    ui().type("indexEdit", ":4, 0");
    ui().clickRow({"run", "next", "reward"});
    QCOMPARE(ui().text("statMax"), "3");
    ui().clickRow({"run", "action"});
    QVERIFY(ui().text("indexEdit").isEmpty() && ui().text("indexErrorText").isEmpty());
    QCOMPARE(ui().text("statMax"), "9");
  }

  void theTableReachesRowsBeyondAnInt() {
    show(needleInAHaystack(6'000'000'000, 1'000'000));
    ui().clickTab("Table");
    ui().type("rowEdit", "6000000000");
    QTest::keyClick(ui().find("rowEdit"), Qt::Key_Return);
    auto* table = ui().find<QTableView>("valuesTable");
    QTRY_COMPARE(table->currentIndex().data().toString(), "42");
    QCOMPARE(table->model()->headerData(table->currentIndex().row(), Qt::Vertical).toString(), "6,000,000,000");
    QTest::keyClick(table, Qt::Key_Down, Qt::ShiftModifier);
    ui().trigger("copyCells");
    QCOMPARE(QApplication::clipboard()->text(), "42\n0\n");

    const QString lastOfWindow = table->model()->headerData(table->model()->rowCount() - 1, Qt::Vertical).toString();
    table->verticalScrollBar()->triggerAction(QAbstractSlider::SliderToMaximum);
    QTRY_VERIFY(table->model()->headerData(table->model()->rowCount() - 1, Qt::Vertical).toString() != lastOfWindow);
  }

  void theTableGoesToAColumnBeyondAnIntAndShades() {
    showUnsaved(
        reshaped(needleInAHaystack(11'000'000'003, 499'999'997)[{Slice{0, 11'000'000'010}}], {2, 5'500'000'005}));
    ui().clickTab("Table");
    ui().enter("goToCell", "1, -7");
    QCOMPARE(ui().find<QTableView>("valuesTable")->currentIndex().data().toString(), "42");

    show(tensorOf<std::int64_t>({-9'007'199'254'740'993, 9'007'199'254'740'993}, DType::Int64));
    ui().click("shaded");
    QCOMPARE(ui().cell("valuesTable", 1, 0), "9007199254740993");
    const auto shade = [&](int row) {
      return ui().find<QTableView>("valuesTable")->model()->index(row, 0).data(Qt::BackgroundRole).value<QColor>();
    };
    QVERIFY(shade(0).blue() > shade(0).red() && shade(1).red() > shade(1).blue());
  }

  void theOverviewSummarisesAndSorts() {
    showSteps();
    ui().find<QTreeView>("overviewList")->sortByColumn(5, Qt::DescendingOrder);
    QStringList second;
    for (int column = 0; column < 10; ++column) second << ui().cell("overviewList", 1, column);
    QCOMPARE(second.join('|'), "observation|[10, 3]|float32|120 B|0|29|14.5|8.655|92.49|–");
  }

  void theRecordHasEveryLeafAtTheCursor() {
    showSteps();
    ui().clickTab("Record");
    ui().enter("rowEdit", "2");
    auto* cards = ui().find<ui::RecordCards>("recordCards");
    QCOMPARE(cards->accessibleDescription(),
             "observation: 6, 7, 8\naction: 2\npixels: picture\nnext/reward: 2\nnext/done: True");
    const QRect card = cards->areaOf({"pixels"});
    QCOMPARE(cards->grab().toImage().pixel(card.bottomRight() - QPoint(12, 12)), qRgb(213, 214, 215));
    WindowDriver::doubleClick(cards, card.center());
    QTRY_COMPARE(ui().text("focusTitle"), "run / pixels");
  }

  void theChannelsViewHasStatisticsAlongAnyAxis() {
    show(counting({4, 2, 3}));
    ui().clickTab("Channels");
    QCOMPARE(ui().cell("channelList", 2, 3), "12.5");
    ui().choose("axis", "axis 1 (2)");
    QCOMPARE(ui().cell("channelList", 1, 1), "3");
  }

  void theImageKeepsOneRangeForAllFramesAndReadsOutPixels() {
    show(counting({3, 16, 16}, DType::Float32));
    auto* canvas = ui().find<ui::PictureCanvas>("canvas");
    QCOMPARE(qRed(canvas->image().pixel(15, 15)), 85);
    ui().enter("rowEdit", "2");
    QCOMPARE(qRed(canvas->image().pixel(15, 15)), 255);
    QTest::mouseMove(canvas, canvas->rect().center() + QPoint(4, 4));
    QTRY_COMPARE(ui().text("viewRemark"), "y 8, x 8:  648");
  }

  void rowsOfPngBytesPlayAsPictures() {
    std::vector<Tensor> files;
    for (const char* colour : {"aaa", "bbb", "ccc"}) {
      const std::string file = pngOf(4, 6, colour);
      files.emplace_back(sourceOf(file), DType::UInt8, Shape{std::ssize(file)});
    }
    save(TensorDict({3}, {{"x", Jagged::of(files, DType::UInt8, 1)}}), box() / "video");
    ui().drop({box() / "video/x.memmap"});
    auto* canvas = ui().find<ui::PictureCanvas>("canvas");
    QCOMPARE(qRed(canvas->image().pixel(5, 3)), 'a');
    ui().enter("rowEdit", "1");
    QCOMPARE(qRed(canvas->image().pixel(5, 3)), 'b');
    ui().click("play");
    QTRY_VERIFY(qRed(canvas->image().pixel(5, 3)) != 'b');
  }

  void attributesAreShownAsPlainText() {
    save(holding(counting({3}))
             .withTraits({.batchSize = {3}, .names = {"time"}, .attributes = attributesFrom({{"<b>", "<i>a"}})}),
         box() / "one");
    ui().drop({box() / "one"});
    ui().clickTab("Attributes");
    QCOMPARE(ui().find<QTextEdit>("attributeText")->toPlainText(), "Dimension names: [\"time\"]\n<b>: <i>a");
  }

  void aContactSheetShowsManyRowsAndPicksOne() {
    showSteps();
    ui().clickRow({"run", "pixels"});
    ui().choose("sheet", "Sheet of 12 rows");
    auto* canvas = ui().find<ui::PictureCanvas>("canvas");
    QCOMPARE(canvas->image().size(), QSize(4 * 7 - 1, 3 * 5 - 1));
    QCOMPARE(qRed(canvas->image().pixel(14, 0)), 2 * 72);
    QTest::mouseClick(canvas, Qt::LeftButton, {}, canvas->rect().center() + QPoint(40, 0));
    QCOMPARE(ui().text("rowEdit"), "6");
  }

  void aLongScanSaysThatItIsPartial() {
    const Tensor part = counting({1 << 20}, DType::UInt8);
    showSteps();
    add(std::make_shared<const Dataset>(
        Dataset{.name = "vast", .root = holding(concatenated(std::vector(1 << 17, part), DType::UInt8))}));
    constexpr int kPatience = 60000;  // under a sanitizer, looking for holes in so many parts takes seconds
    QTRY_COMPARE_WITH_TIMEOUT(ui().text("viewProgress"), "Partial", kPatience);
    ui().window().workspace().select(1, {"x"});
    QTRY_COMPARE_WITH_TIMEOUT(ui().text("viewRemark"), "Drawn from a sample while every value is read…", kPatience);
    ui().trigger("release");
    QCOMPARE(ui().text("viewProgress"), "");
  }

  void aClickOnTheLineMovesTheImageToThatRow() {
    showSteps();
    ui().clickRow({"run", "next", "reward"});
    ui().clickTab("Line");
    QTest::mouseClick(plot(), Qt::LeftButton, {},
                      QPointF(plot()->xAxis->coordToPixel(2), plot()->yAxis->coordToPixel(5)).toPoint());
    ui().clickRow({"run", "pixels"});
    const QImage frame = ui().find<ui::PictureCanvas>("canvas")->image();
    QCOMPARE(frame.size(), QSize(6, 4));
    QCOMPARE(frame.pixel(1, 0), qRgb(147, 148, 149));
    ui().click("play");
    QTRY_VERIFY(ui().find<ui::PictureCanvas>("canvas")->image() != frame);
    ui().clickRow({"run", "next", "reward"});
    QVERIFY(ui().find("lineView")->isVisible());
  }

  void everyViewTakesEveryKindOfNode() {
    TensorDict dict = everyKind();
    for (const DTypeInfo& type : allDTypes()) dict.set({std::string(type.name)}, counting({3, 2, 2}, type.dtype));
    dict.set({"wild"}, tensorOf<double>({-1.7e308, NAN, 1.7e308}, DType::Float64));
    dict.set({"void"}, tensorOf<float>({NAN, NAN, NAN}, DType::Float32));
    const DatasetPtr dataset = save(dict, box() / "all");
    ui().drop({box() / "all"});
    auto* tabs = ui().find<QTabBar>("viewTabs");
    forEachNode(dataset->root, {}, [&](const Key& key, const Node&) {
      ui().window().workspace().select(0, key);
      WindowDriver::settle();
      for (int tab = 0; tab < tabs->count(); ++tab) {
        if (tabs->isTabVisible(tab)) ui().clickTab(tabs->tabText(tab));
        QCOMPARE(ui().text("viewFailure"), "");
      }
    });
  }

  void theStoragePanelShowsTheFileAndItsHoles() {
    show(needleInAHaystack(0, 10'000'000));
    COMPARE_TEXT(ui().text("storageFile"), box() / "one/x.memmap");
    VERIFY_CONTAINS(ui().text("storageVerdict"), "Mapped on cpu");
    const std::vector<float> onDisk = ui().find<ui::Strip>("onDiskStrip")->fractions();
    QVERIFY(onDisk.front() > 0 && onDisk[onDisk.size() / 4] == 0);
    ui().click("prefetch");
    QVERIFY(ui().find<ui::Strip>("inMemoryStrip")->fractions().front() > 0);
  }

  void aNewerJobSupersedesAnOlderOneWithoutWaiting() {
    const auto gate = std::make_shared<std::latch>(1);
    QStringList delivered;
    ui::LatestJob latest;
    const auto note = [&](const char* name) { delivered << name; };
    latest.start(
        {}, [gate](const Job&) { return gate->wait(), "older"; }, note);
    latest.start(
        {}, [](const Job&) { return "newer"; }, note);
    QTRY_COMPARE(delivered, QStringList{"newer"});
    gate->count_down();
    WindowDriver::settle();
    QCOMPARE(delivered, QStringList{"newer"});
  }

  void aLongJobShowsProgressAndCanBeCancelled() {
    bool cancelled = false;
    ui::LatestJob latest;
    const auto endless = [](const Job& job) -> bool {
      for (job.advance(1, 4);; QThread::yieldCurrentThread()) job.checkpoint();
    };
    latest.start(
        "Working", endless, [](bool) {}, [&](const ui::JobFailure& failure) { cancelled = failure.cancelled; });
    QTRY_COMPARE(ui().text("jobLabel"), "Working");
    QCOMPARE(ui().find("jobIndicator")->findChild<QProgressBar*>()->value(), 25);
    ui().click("cancelJob");
    QVERIFY(cancelled);
  }
};

TDSCOPE_TEST(ViewsTest);

}  // namespace tdscope::test

#include "views_test.moc"
