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

constexpr int kSideMargin = 8;

QString withoutGroup(const std::string& name) {
  const std::size_t slash = name.find('/');
  return shown(slash == std::string::npos ? name : name.substr(slash + 1));
}

}  // namespace

ResultsChart::ResultsChart(QTreeView& table, QWidget* parent) : QCustomPlot(parent), m_table(table) {
  setObjectName("benchChart");
  setAccessibleName(tr("Chart of the results"));
  setFocusPolicy(Qt::NoFocus);
  setMinimumWidth(fontMetrics().averageCharWidth() * 32);
  axisRect()->setAutoMargins(QCP::msNone);
  xAxis->setVisible(false);
  xAxis2->setVisible(true);
  xAxis2->setScaleType(QCPAxis::stLogarithmic);
  yAxis->setVisible(false);
  yAxis->setRangeReversed(true);
  new Sketch(*this, "background", [this](QCPPainter& painter) { drawMark(painter); });
  new Sketch(*this, "legend", [this](QCPPainter& painter) { drawLabels(painter); });

  connect(this, &QCustomPlot::mousePress, this, [this](QMouseEvent* event) {
    const QModelIndex picked = m_table.model()->index(qRound(yAxis->pixelToCoord(event->pos().y())), 0);
    if (picked.isValid()) m_table.setCurrentIndex(picked);
  });
  connect(table.verticalScrollBar(), &QScrollBar::valueChanged, this, &ResultsChart::alignWithTable);
  connect(table.selectionModel(), &QItemSelectionModel::currentRowChanged, this, &ResultsChart::alignWithTable);
  rebuild();
}

void ResultsChart::setCases(std::vector<ComparedCase> cases) {
  m_cases = std::move(cases);
  m_showsRatios = std::ranges::any_of(m_cases, [](const ComparedCase& each) { return each.change.has_value(); });
  rebuild();
}

void ResultsChart::changeEvent(QEvent* event) {
  if (event->type() == QEvent::PaletteChange) rebuild();
  QCustomPlot::changeEvent(event);
}

void ResultsChart::resizeEvent(QResizeEvent* event) {
  alignWithTable();
  QCustomPlot::resizeEvent(event);
}

void ResultsChart::wheelEvent(QWheelEvent* event) { QCoreApplication::sendEvent(m_table.verticalScrollBar(), event); }

std::optional<double> ResultsChart::valueOf(const ComparedCase& compared) const {
  if (!compared.result.ran() || (m_showsRatios && !compared.change)) return std::nullopt;
  return std::clamp(m_showsRatios ? 1 + *compared.change : compared.result.meanSeconds(), 1e-12, 1e12);
}

void ResultsChart::rebuild() {
  setBackground(palette().base());
  PlotView::styleAxis(xAxis2);
  xAxis2->grid()->setVisible(true);
  xAxis2->setTicker(QSharedPointer<WordedTicker>::create(m_showsRatios));
  xAxis2->setTickLabels(!m_cases.empty());
  xAxis2->setTickLabelPadding(2);
  clearPlottables();
  addBars();
  alignWithTable();
}

void ResultsChart::addBars() {
  const double base = m_showsRatios ? 1 : 1e-15;
  std::map<Verdict, QCPBars*> barsOfVerdict;
  std::optional<ValueRange> range;
  if (m_showsRatios) range = ValueRange{0.9, 1.1};
  for (std::size_t row = 0; row < m_cases.size(); ++row) {
    const std::optional<double> value = valueOf(m_cases[row]);
    if (!value) continue;
    QCPBars*& bars = barsOfVerdict[m_cases[row].verdict];
    if (bars == nullptr) bars = new QCPBars(yAxis, xAxis2);
    bars->addData(static_cast<double>(row), *value - base);  // a bar's value is its length beyond the base
    range = range.value_or(ValueRange{*value, *value}).joined({*value, *value});
  }
  for (const auto& [verdict, bars] : barsOfVerdict) {
    bars->setPen(Qt::NoPen);
    // Pale, so that the label over it can be read.
    bars->setBrush(withAlpha(m_showsRatios ? toneColour(toneOf(verdict)) : seriesColour(0), 0.35F));
    bars->setBaseValue(base);
  }
  const ValueRange shownRange = range.value_or(ValueRange{1e-8, 1e-3});
  const double margin = m_showsRatios ? std::pow(shownRange.high / shownRange.low, 0.06) : 2;
  xAxis2->setRange(shownRange.low / margin, shownRange.high * margin);
}

void ResultsChart::alignWithTable() {
  const int top = m_table.frameWidth() + m_table.header()->sizeHint().height();
  axisRect()->setMargins({kSideMargin, top, kSideMargin, 0});
  const QRect firstRow = m_table.visualRect(m_table.model()->index(0, 0));
  if (firstRow.height() > 0) {
    const double rowHeight = firstRow.height();
    const double rowAtTop = -firstRow.top() / rowHeight - 0.5;
    yAxis->setRange(rowAtTop, rowAtTop + (height() - top) / rowHeight);
  }
  replot(rpQueuedReplot);
}

QRectF ResultsChart::rowRect(int row) const {
  return {QPointF(axisRect()->left(), yAxis->coordToPixel(row - 0.5)),
          QPointF(axisRect()->right(), yAxis->coordToPixel(row + 0.5))};
}

void ResultsChart::drawMark(QCPPainter& painter) const {
  const QModelIndex current = m_table.currentIndex();
  if (!current.isValid()) return;
  painter.fillRect(rowRect(current.row()) & axisRect()->rect(), withAlpha(palette().highlight().color(), 0.2F));
}

void ResultsChart::drawLabels(QCPPainter& painter) const {
  painter.setClipRect(axisRect()->rect());
  painter.setPen(palette().text().color());
  painter.setFont(font());
  for (int row = std::max(qRound(yAxis->range().lower), 0); row < std::ssize(m_cases); ++row) {
    if (row > yAxis->range().upper + 0.5) break;
    const ComparedCase& compared = m_cases[static_cast<std::size_t>(row)];
    const std::optional<double> value = valueOf(compared);
    if (!value) continue;
    const QString figure = shown(m_showsRatios ? formatChange(*value - 1) : formatSeconds(*value));
    const QString name = withoutGroup(compared.result.name);
    const QRectF place = rowRect(row).adjusted(4, 0, -4, 0);
    const int roomForName = qRound(place.width()) - fontMetrics().horizontalAdvance(figure + "  ");
    painter.drawText(place, Qt::AlignVCenter, fontMetrics().elidedText(name, Qt::ElideMiddle, roomForName));
    painter.drawText(place, Qt::AlignVCenter | Qt::AlignRight, figure);

    // A line under the bar's end spans the noise between repetitions.
    const double spread = std::min((m_showsRatios ? compared.noise : compared.result.spread()).value_or(0), 0.9);
    if (spread == 0) continue;
    painter.drawLine(QLineF(xAxis2->coordToPixel(*value * (1 - spread)), place.bottom() - 2,
                            xAxis2->coordToPixel(*value * (1 + spread)), place.bottom() - 2));
  }
}

}  // namespace tdscope::ui
