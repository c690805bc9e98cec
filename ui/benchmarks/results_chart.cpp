#include "ui/benchmarks/results_chart.h"

#include "ui/benchmarks/results_model.h"
#include "ui/common/qt_text.h"
#include "ui/views/plot/plot_view.h"
#include "ui/views/plot/sketch.h"

namespace tdscope::ui {
namespace {

/// For a logarithmic axis of times or of ratios: tenfold steps where it is wide, and even ones where it is narrow.
class WordedTicker final : public QCPAxisTickerLog {
 public:
  explicit WordedTicker(bool ofRatios) : m_ofRatios(ofRatios) {}

 private:
  QVector<double> createTickVector(double step, const QCPRange& range) override {
    if (range.upper > 30 * range.lower) return QCPAxisTickerLog::createTickVector(step, range);
    return QCPAxisTicker::createTickVector(step, range);  // NOLINT(bugprone-parent-virtual-call): for even steps
  }
  QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/, int /*precision*/) override {
    return m_ofRatios ? QString::number(tick) + "x" : shown(formatSeconds(tick));
  }

  bool m_ofRatios;
};

}  // namespace

ResultsChart::ResultsChart(QWidget* parent) : QCustomPlot(parent) {
  setObjectName("benchChart");
  setAccessibleName(tr("Chart of the results"));
  setFocusPolicy(Qt::NoFocus);
  setMinimumHeight(110);
  xAxis->setTicks(false);
  xAxis->grid()->setVisible(false);
  yAxis->setScaleType(QCPAxis::stLogarithmic);
  new Sketch(*this, "background", [this](QCPPainter& painter) {
    if (m_marked < 0) return;
    const QRectF column(QPointF(xAxis->coordToPixel(m_marked - 0.5), axisRect()->top()),
                        QPointF(xAxis->coordToPixel(m_marked + 0.5), axisRect()->bottom()));
    painter.fillRect(column, withAlpha(palette().highlight().color(), 0.3F));
  });
  connect(this, &QCustomPlot::mousePress, this, [this](QMouseEvent* event) {
    if (const int row = rowAt(event->pos()); row >= 0) emit rowPicked(row);
  });
  connect(this, &QCustomPlot::mouseMove, this, [this](QMouseEvent* event) {
    const int row = rowAt(event->pos());
    setToolTip(row < 0 ? QString() : plainToolTip(shown(m_cases[static_cast<std::size_t>(row)].result.name)));
  });
  rebuild();
}

int ResultsChart::rowAt(QPoint pixel) const {
  const int row = qRound(xAxis->pixelToCoord(pixel.x()));
  return row >= 0 && row < std::ssize(m_cases) ? row : -1;
}

void ResultsChart::setCases(std::vector<ComparedCase> cases) {
  m_cases = std::move(cases);
  rebuild();
}

void ResultsChart::markRow(int row) {
  m_marked = row;
  replot(rpQueuedReplot);
}

void ResultsChart::changeEvent(QEvent* event) {
  if (event->type() == QEvent::PaletteChange) rebuild();
  QCustomPlot::changeEvent(event);
}

void ResultsChart::rebuild() {
  const bool ofRatios = std::ranges::any_of(m_cases, [](const ComparedCase& each) { return each.change.has_value(); });
  clearPlottables();
  setBackground(palette().base());
  for (QCPAxis* axis : {xAxis, yAxis}) PlotView::styleAxis(axis);
  yAxis->setTicker(QSharedPointer<WordedTicker>::create(ofRatios));
  yAxis->setLabel(ofRatios ? tr("speed ratio") : tr("mean time"));

  std::map<Verdict, QCPBars*> bars;
  QCPGraph* tops = addGraph();
  tops->setLineStyle(QCPGraph::lsNone);
  auto* whiskers = new QCPErrorBars(xAxis, yAxis);
  whiskers->setDataPlottable(tops);
  whiskers->setLayer("axes");
  whiskers->setWhiskerWidth(3);
  whiskers->setSymbolGap(0);
  whiskers->setPen(withAlpha(palette().text().color(), 0.7F));
  std::optional<ValueRange> range = ofRatios ? std::optional(ValueRange{0.9, 1.1}) : std::nullopt;
  for (std::size_t row = 0; row < m_cases.size(); ++row) {
    const ComparedCase& compared = m_cases[row];
    if (ofRatios ? !compared.change : !compared.result.ran()) continue;
    const double height = std::clamp(ofRatios ? 1 + *compared.change : compared.result.meanSeconds(), 1e-12, 1e12);
    QCPBars*& own = bars[compared.verdict];
    if (own == nullptr) own = new QCPBars(xAxis, yAxis);
    own->addData(static_cast<double>(row), ofRatios ? height - 1 : height);
    range = range.value_or(ValueRange{height, height}).joined({height, height});
    if (const double spread =
            std::min(ofRatios ? compared.noise.value_or(0) : compared.result.spread().value_or(0), 0.9);
        spread > 0) {
      tops->addData(static_cast<double>(row), height);
      whiskers->addData(height * spread, height * spread);
    }
  }
  const ValueRange shownRange = range.value_or(ValueRange{1e-8, 1e-3});
  const double margin = ofRatios ? std::pow(shownRange.high / shownRange.low, 0.06) : 2;
  yAxis->setRange(shownRange.low / margin, shownRange.high * margin);
  constexpr double kFewestSlots = 20;
  xAxis->setRange(-1, std::max(static_cast<double>(m_cases.size()), kFewestSlots));
  for (const auto& [verdict, own] : bars) {
    own->setPen(Qt::NoPen);
    own->setBrush(ofRatios ? toneColour(toneOf(verdict)) : seriesColour(0));
    own->setBaseValue(ofRatios ? 1 : 1e-15);  // a bar's value is its height above this
  }
  replot(rpQueuedReplot);
}

}  // namespace tdscope::ui
