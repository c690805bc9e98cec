#include "core/tensor/sources/derived.h"
#include "core/vocabulary/requests/histogram.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_registry.h"
#include "tests/ui/window_test.h"
#include "ui/common/theme.h"

namespace tdscope::test {

class PlotsTest : public WindowTest {
  Q_OBJECT

  class WithoutQuantiles final : public Service {
   public:
    explicit WithoutQuantiles(ServicePtr whole) : m_whole(std::move(whole)) {}
    std::any exchange(const Question& question, const Job& job, const OnAnyDraft& onDraft) override {
      std::any answer = m_whole->exchange(question, job, onDraft);
      if (auto* histogram = std::any_cast<HistogramAnswer>(&answer)) histogram->quantiles.clear();
      return answer;
    }

   private:
    ServicePtr m_whole;
  };

  /// Noise from -1 to 1, with a spike after `before` million values and a NaN `after` million later.
  static Tensor spikeInNoise(float spike, std::size_t before, std::size_t after) {
    std::vector<float> million(1'000'000);
    Dice dice(5);
    for (float& value : million) value = static_cast<float>(dice.between(-1000, 1000)) / 1000;
    std::vector<Tensor> parts(before + 2 * after, tensorOf(million, DType::Float32));
    for (const auto& [part, value] : {std::pair{before, spike}, {before + after, NAN}}) {
      million[0] = value;
      parts[part] = tensorOf(million, DType::Float32);
    }
    return concatenated(parts, DType::Float32);
  }

  [[nodiscard]] QCPColorMapData& cells() { return *static_cast<QCPColorMap*>(plot()->plottable(0))->data(); }
  [[nodiscard]] QCPRange colourRange() { return static_cast<QCPColorMap*>(plot()->plottable(0))->dataRange(); }

 private slots:
  void theLineShowsOneSpikeAndOneNanAmongAHundredMillion() {
    showUnsaved(spikeInNoise(5, 60, 20));
    const QColor ink = ui::seriesColour(0);
    QVERIFY(isPainted(ink, pixelAt(6e7, 4.9)) && !isPainted(ink, pixelAt(6.1e7, 4.9)) &&
            !isPainted(ink, pixelAt(6e7, 5.3)));
    QVERIFY(isPainted(ink, pixelAt(1e7, 0.99)) && !isPainted(ink, pixelAt(1e7, 1.2)));
    const auto atTop = [&](double row) { return QPointF(pixelAt(row, 0).x(), plot()->axisRect()->top() + 2); };
    QVERIFY(isPainted(ui::toneColour(ui::Tone::Bad), atTop(8e7)) &&
            !isPainted(ui::toneColour(ui::Tone::Bad), atTop(7.8e7)));

    plot()->xAxis->setRange(6e7 - 10, 6e7 + 10);
    WindowDriver::settle();
    QVERIFY(isPainted(ink, pixelAt(6e7, 5)));
    QTest::mouseMove(plot(), pixelAt(6e7, 2).toPoint());
    QTRY_COMPARE(ui().text("viewRemark"), "Row 60,000,000:  5");
  }

  void anOutlierIsMarkedAndDoesNotFlattenTheLine() {
    showUnsaved(spikeInNoise(1e30F, 1, 1));
    QVERIFY(plot()->yAxis->range().upper < 2);
    QVERIFY(isPainted(plot()->palette().text().color(), {pixelAt(1e6, 0).x() + 4, plot()->axisRect()->top() + 7.0}));
    VERIFY_CONTAINS(ui().text("viewRemark"), "off the scale: 1e+30");
    ui().choose("range", "Min to max");
    QVERIFY(plot()->yAxis->range().contains(1e30));
    ui().click("log");
    QVERIFY(plot()->yAxis->scaleType() == QCPAxis::stLogarithmic && plot()->yAxis->range().lower > 0);
  }

  void theLineAveragesAndTakesAPartOfComplexValues() {
    show(tensorOf<float>({0, 9, 4, 9, 8, 9, 0, 9}, DType::Complex64));
    ui().clickTab("Line");
    ui().choose("complexPart", "Real");
    QCOMPARE(ui().text("statMax"), "8");
    ui().find<QSpinBox>("average")->setValue(2);
    WindowDriver::settle();
    QVERIFY(isPainted(ui::seriesColour(0), pixelAt(2, 6)) && isPainted(ui::seriesColour(0), pixelAt(3, 4)));
  }

  void keysDraggedFromAnyDatasetShareThePlot() {
    showSteps("other");
    showSteps();
    ui().clickRow({"run", "action"});
    ui().clickTab("Line");
    ui().dragKey({"other", "observation"}, plot());
    QCOMPARE(plot()->legend->itemCount(), 4);
    QVERIFY(isPainted(ui::seriesColour(0), pixelAt(4, 4)) && isPainted(ui::seriesColour(3), pixelAt(4, 14)));
    ui().choose("lanes", "A lane a key");
    plot()->xAxis->setRange(2, 8);
    WindowDriver::settle();
    QVERIFY(plot()->axisRectCount() == 2 && isPainted(ui::seriesColour(3), pixelAt(4, 14, 1)));
    QCOMPARE(plot()->axisRect(1)->axis(QCPAxis::atBottom)->range(), QCPRange(2, 8));

    const std::weak_ptr<const ui::OpenDataset> other = ui().window().workspace().dataset(0);
    ui().window().workspace().close(0);
    WindowDriver::settle();
    QVERIFY(other.expired() && plot()->legend->itemCount() == 1);
  }

  void theKeyboardZoomsPansAndMovesTheCursor() {
    show(counting({1000}));
    QTest::keyClick(plot(), Qt::Key_Right);
    QCOMPARE(ui().text("rowEdit"), "1");
    QTest::keyClick(plot(), Qt::Key_Plus);
    QTest::keyClick(plot(), Qt::Key_Right, Qt::ShiftModifier);
    QCOMPARE(plot()->xAxis->range(), QCPRange(312, 812));
    QTest::keyClick(plot(), Qt::Key_0);
    QCOMPARE(plot()->xAxis->range().size(), 1000.0);
  }

  void theValueRangeHoldsStillWhileTheCursorPansTheLine() {
    show(counting({1000}));
    plot()->xAxis->setRange(0, 50);
    WindowDriver::settle();
    const QCPRange before = plot()->yAxis->range();
    ui().enter("rowEdit", "500");
    QVERIFY(plot()->xAxis->range().contains(500) && plot()->yAxis->range() == before);
  }

  void theHeatmapKeepsASpikeAndANanAndRefinesOnZoom() {
    showUnsaved(reshaped(spikeInNoise(5, 2, 1), {2000, 2000}));
    QVERIFY(cells().keySize() < 2000);
    QCOMPARE(cells().data(0, 1000), 5.0);
    QVERIFY(isPainted(Qt::magenta, pixelAt(0, 1500) + QPointF(7, 0)) && !isPainted(Qt::magenta, pixelAt(100, 1500)));
    const QCPRange colours = colourRange();
    plot()->xAxis->setRange(0, 10);
    plot()->yAxis->setRange(995, 1005);
    WindowDriver::settle();
    QVERIFY(cells().data(0, 1000) == 5 && std::abs(cells().data(1, 1000)) <= 1 && colourRange() == colours);
  }

  void theHeatmapTakesAnyTwoAxesAndHoldsItsColours() {
    show(counting({5, 4, 3, 2}));
    ui().clickTab("Heatmap");
    ui().choose("down", "axis 2 (3)");
    ui().choose("across", "axis 1 (4)");
    ui().find<QSlider>("axis3")->setValue(1);
    ui().enter("rowEdit", "2");
    QVERIFY(cells().keySize() == 4 && cells().valueSize() == 3);
    QCOMPARE(cells().cell(3, 1), 2.0 * 24 + 3 * 6 + 1 * 2 + 1);
    QCOMPARE(colourRange(), QCPRange(0, 119));
    ui().choose("range", "1% to 99%");
    QCOMPARE(colourRange().lower, 1.19);
    ui().choose("range", "Manual");
    ui().enter("rangeHigh", "60");
    QCOMPARE(colourRange().upper, 60.0);
  }

  void theHistogramCountsSmallIntegersExactly() {
    show(tensorOf<std::int16_t>({5, 5, 5, -2, 0}, DType::Int16));
    ui().clickTab("Histogram");
    const auto bars = [&] {
      QList<QPointF> found;
      for (const QCPBarsData& bar : *static_cast<QCPBars*>(plot()->plottable(0))->data())
        found << QPointF(bar.key, bar.value);
      return found;
    };
    QCOMPARE(bars(), (QList<QPointF>{{-2, 1}, {0, 1}, {5, 3}}));
    QCOMPARE(ui().text("viewRemark"), "Quantiles  1%: -1.92,  25%: 0,  50%: 5,  75%: 5,  99%: 5");
    ui().choose("range", "Manual");
    ui().enter("rangeLow", "0");
    QCOMPARE(bars(), (QList<QPointF>{{0, 1}, {5, 3}}));
  }

  void theHistogramIsDrawnWithoutQuantiles() {
    const MadeDataset made(std::make_shared<const Dataset>(Dataset{.name = "one", .root = holding(counting({5}))}));
    ui().window().opener().adopt(std::make_shared<WithoutQuantiles>(made.service), made.opened);
    WindowDriver::settle();
    ui().clickRow({"one", "x"});
    ui().clickTab("Histogram");
    QCOMPARE(static_cast<QCPBars*>(plot()->plottable(0))->data()->size(), 5);
    QVERIFY(!ui().text("viewRemark").contains("uantiles"));
  }

  void anOptionThatChangesAfterItsViewHasLeftIsIgnored() {
    show(counting({5}));
    ui().clickTab("Histogram");
    auto* view = ui().find<ui::View>("histogramView");
    ui().trigger("release");
    emit view->options().changed("bins");
    WindowDriver::settle();
    QVERIFY(!view->isVisible());
  }

  void theScatterPairsColumnsOfAnyKeys() {
    showSteps();
    ui().clickRow({"run", "observation"});
    ui().clickTab("Scatter");
    ui().dragKey({"run", "action"}, plot());
    QTest::mouseClick(plot(), Qt::LeftButton, {}, pixelAt(7, 22).toPoint());
    WindowDriver::settle();
    QCOMPARE(ui().text("rowEdit"), "7");
    QVERIFY(isPainted(ui::seriesColour(1), pixelAt(7, 22) + QPointF(6, 0)));
  }

  void manyPointsBecomeADensityPicture() {
    showUnsaved(reshaped(spikeInNoise(1e30F, 1, 1), {1'500'000, 2}));
    ui().clickTab("Scatter");
    double counted = 0;
    for (int i = 0; i < cells().keySize() * cells().valueSize(); ++i)
      counted += std::fmax(cells().cell(i % cells().keySize(), i / cells().keySize()), 0);
    QCOMPARE(counted, 1'499'998.0);
    VERIFY_CONTAINS(ui().text("viewRemark"), "1 more outside the frame; zoom out to see. 1 not finite");
  }
};

TDSCOPE_TEST(PlotsTest);

}  // namespace tdscope::test

#include "plots_test.moc"
