#include <qcustomplot.h>

#include <latch>

#include "core/tensor/derived.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"
#include "tests/ui/window_driver.h"
#include "ui/panels/strip.h"
#include "ui/views/picture_canvas.h"

namespace tdscope::test {

class ViewsTest : public QObject {
  Q_OBJECT

  /// Opens a dataset of one leaf, and selects it.
  void show(const Tensor& values) {
    TensorDict dict(DictTraits{{values.size(0)}});
    dict.set({"x"}, values);
    save(dict, *m_box / "one");
    m_ui->drop({*m_box / "one/x.memmap"});
  }

  void showSteps() {
    save(steps(), *m_box / "run");
    m_ui->drop({*m_box / "run"});
  }

  [[nodiscard]] QCustomPlot* plot() const { return m_ui->find<QCustomPlot>("plot"); }

  /// Zeros, with a spike and a NaN.
  static Tensor needleInAHaystack(std::int64_t before, std::int64_t after) {
    const auto zeros = [](std::int64_t count) { return zeroBytesTensor(DType::Float32, {count}); };
    return concatenated({zeros(before), tensorOf<float>({42}, DType::Float32), zeros(after),
                         tensorOf<float>({NAN}, DType::Float32), zeros(after)},
                        DType::Float32);
  }

  std::optional<Sandbox> m_box;
  std::optional<WindowDriver> m_ui;

 private slots:
  void init() {
    m_box.emplace();
    m_ui.emplace();
  }
  void cleanup() { m_ui.reset(); }

  void theIndexBarSlicesAndExplainsMistakes() {
    showSteps();
    m_ui->clickRow({"run", "observation"});
    m_ui->type("indexEdit", "2:5, 1");
    QCOMPARE(m_ui->text("resultShape"), "→ [3] float32");
    QCOMPARE(m_ui->cell("valuesTable", 2, 0), "13");
    QCOMPARE(m_ui->text("statMean"), "10");
    QTest::keyClicks(m_ui->find("indexEdit"), "0");
    QTRY_COMPARE(m_ui->text("indexErrorText"), "Index 10 is out of range for dimension 1 of size 3");
    QCOMPARE(m_ui->text("statMean"), "10");
  }

  void theIndexIsKeptWhereItFits() {
    showSteps();
    m_ui->clickRow({"run", "observation"});
    m_ui->type("indexEdit", ":4, 0");
    m_ui->clickRow({"run", "next", "reward"});
    QCOMPARE(m_ui->text("statMax"), "3");
    m_ui->clickRow({"run", "action"});
    QVERIFY(m_ui->text("indexEdit").isEmpty() && m_ui->text("indexErrorText").isEmpty());
    QCOMPARE(m_ui->text("statMax"), "9");
  }

  void theTableReachesRowsBeyondAnInt() {
    show(needleInAHaystack(6'000'000'000, 1'000'000));
    m_ui->clickTab("Table");
    m_ui->type("rowEdit", "6000000000");
    QTest::keyClick(m_ui->find("rowEdit"), Qt::Key_Return);
    auto* table = m_ui->find<QTableView>("valuesTable");
    QTRY_COMPARE(table->currentIndex().data().toString(), "42");
    QCOMPARE(table->model()->headerData(table->currentIndex().row(), Qt::Vertical).toString(), "6,000,000,000");
    QTest::keyClick(table, Qt::Key_Down, Qt::ShiftModifier);
    m_ui->trigger("copyCells");
    QCOMPARE(QApplication::clipboard()->text(), "42\n0\n");

    const QString lastOfWindow = table->model()->headerData(table->model()->rowCount() - 1, Qt::Vertical).toString();
    table->verticalScrollBar()->triggerAction(QAbstractSlider::SliderToMaximum);
    QTRY_VERIFY(table->model()->headerData(table->model()->rowCount() - 1, Qt::Vertical).toString() != lastOfWindow);
  }

  void theLineShowsOneSpikeAndOneNanAmongAHundredMillion() {
    show(needleInAHaystack(60'000'000, 20'000'000));
    const auto& line = *plot()->graph(0)->data();
    const auto peak = std::max_element(line.constBegin(), line.constEnd(),
                                       [](const auto& a, const auto& b) { return a.value < b.value; });
    QVERIFY(peak->value == 42 && std::abs(peak->key - 6e7) < 1e5 && plot()->yAxis->range().contains(42));
    const auto& marks = *plot()->graph(1)->data();
    QVERIFY(marks.size() == 1 && std::abs(marks.at(0)->key - 8e7) < 1e5);

    plot()->xAxis->setRange(6e7 - 10, 6e7 + 10);
    WindowDriver::settle();
    QCOMPARE(line.findBegin(6e7, false)->value, 42.0);
    QCOMPARE(line.findBegin(6e7 - 1, false)->value, 0.0);
  }

  void aClickOnTheLineMovesTheImageToThatRow() {
    showSteps();
    m_ui->clickRow({"run", "next", "reward"});
    m_ui->clickTab("Line");
    QTest::mouseClick(plot(), Qt::LeftButton, {},
                      QPointF(plot()->xAxis->coordToPixel(2), plot()->yAxis->coordToPixel(5)).toPoint());
    m_ui->clickRow({"run", "pixels"});
    const QImage frame = m_ui->find<ui::PictureCanvas>("canvas")->image();
    QCOMPARE(frame.size(), QSize(6, 4));
    QCOMPARE(frame.pixel(1, 0), qRgb(147, 148, 149));
    m_ui->click("play");
    QTRY_VERIFY(m_ui->find<ui::PictureCanvas>("canvas")->image() != frame);
    m_ui->clickRow({"run", "next", "reward"});
    QVERIFY(m_ui->find("lineView")->isVisible());
  }

  void theHeatmapHoldsTheMatrixAndKeepsASpike() {
    show(reshaped(needleInAHaystack(2'999'998, 500'000), {2000, 2000}));
    const QCPColorMapData& cells = *static_cast<QCPColorMap*>(plot()->plottable(0))->data();
    QVERIFY(cells.keySize() < 2000);
    auto& readable = const_cast<QCPColorMapData&>(cells);
    QCOMPARE(readable.data(1998, 1499), 42.0);
    QVERIFY(std::isnan(readable.data(1999, 1749)));
    m_ui->type("indexEdit", "1499:1501, -3:");
    m_ui->clickTab("Heatmap");
    QVERIFY(cells.keySize() == 3 && cells.valueSize() == 2 && readable.cell(1, 0) == 42 && readable.cell(1, 1) == 0);
  }

  void theHistogramCountsSmallIntegersExactly() {
    show(tensorOf<std::int16_t>({5, 5, 5, -2, 0}, DType::Int16));
    m_ui->clickTab("Histogram");
    QList<QPointF> bars;
    for (const QCPBarsData& bar : *static_cast<QCPBars*>(plot()->plottable(0))->data())
      bars << QPointF(bar.key, bar.value);
    QCOMPARE(bars, (QList<QPointF>{{-2, 1}, {0, 1}, {5, 3}}));
  }

  void everyViewTakesEveryKindOfNode() {
    TensorDict dict = everyKind();
    for (const DTypeInfo& type : allDTypes()) dict.set({std::string(type.name)}, counting({3, 2, 2}, type.dtype));
    dict.set({"wild"}, tensorOf<double>({-1.7e308, NAN, 1.7e308}, DType::Float64));
    dict.set({"void"}, tensorOf<float>({NAN, NAN, NAN}, DType::Float32));
    const DatasetPtr dataset = save(dict, *m_box / "all");
    m_ui->drop({*m_box / "all"});
    auto* tabs = m_ui->find<QTabBar>("viewTabs");
    forEachNode(dataset->root, {}, [&](const Key& key, const Node&) {
      m_ui->window().workspace().select(0, key);
      WindowDriver::settle();
      for (int tab = 0; tab < tabs->count(); ++tab) {
        if (tabs->isTabVisible(tab)) m_ui->clickTab(tabs->tabText(tab));
        QCOMPARE(m_ui->text("viewFailure"), "");
      }
    });
  }

  void theStoragePanelShowsTheFileAndItsHoles() {
    show(needleInAHaystack(0, 10'000'000));
    COMPARE_TEXT(m_ui->text("storageFile"), *m_box / "one/x.memmap");
    VERIFY_CONTAINS(m_ui->text("storageVerdict"), "Mapped on cpu");
    const std::vector<float> onDisk = m_ui->find<ui::Strip>("onDiskStrip")->fractions();
    QVERIFY(onDisk.front() > 0 && onDisk[onDisk.size() / 4] == 0);
    m_ui->click("prefetch");
    QVERIFY(m_ui->find<ui::Strip>("inMemoryStrip")->fractions().front() > 0);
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
    QTRY_COMPARE(m_ui->text("jobLabel"), "Working");
    QCOMPARE(m_ui->find("jobIndicator")->findChild<QProgressBar*>()->value(), 25);
    m_ui->click("cancelJob");
    QVERIFY(cancelled);
  }
};

TDSCOPE_TEST(ViewsTest);

}  // namespace tdscope::test

#include "views_test.moc"
