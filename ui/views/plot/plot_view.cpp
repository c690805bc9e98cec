#include "ui/views/plot_view.h"

#include "ui/common/qt_text.h"
#include "ui/common/theme.h"

namespace tdscope::ui {
namespace {

class CountTicker final : public QCPAxisTicker {
  double getTickStep(const QCPRange& range) override {
    return std::max(1.0, std::floor(QCPAxisTicker::getTickStep(range)));
  }
  QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/, int /*precision*/) override {
    return countText(std::llround(tick));
  }
};

}  // namespace

PlotView::PlotView(QWidget* parent) : View(parent), m_plot(new QCustomPlot(this)) {
  m_plot->setObjectName("plot");
  m_plot->setLocale(QLocale::c());
  m_plot->setInteractions(QCP::iRangeDrag | QCP::iRangeZoom);
  m_plot->axisRect()->setMinimumMargins({15, 12, 24, 10});
  m_plot->installEventFilter(this);
  setContent(m_plot);
  applyPalette();

  connect(m_plot, &QCustomPlot::mousePress, this, [this](QMouseEvent* event) { m_pressedAt = event->pos(); });
  connect(m_plot, &QCustomPlot::mouseRelease, this, [this](QMouseEvent* event) {
    const bool dragged = (event->pos() - m_pressedAt).manhattanLength() > 3;
    if (const auto at = coordinatesAt(event->pos()); at && !dragged && event->button() == Qt::LeftButton)
      clickedAt(*at);
  });
  connect(m_plot, &QCustomPlot::mouseMove, this,
          [this](QMouseEvent* event) { hoveredAt(coordinatesAt(event->pos())); });
  connect(m_plot, &QCustomPlot::mouseDoubleClick, this, [this] {
    m_pressedAt = {-1, -1};
    for (const auto& [axis, bounds] : m_bounds) axis->setRange(bounds.limits);
    redraw();
  });
}

void PlotView::print(QPagedPaintDevice& page) {
  QCPPainter painter(&page);
  painter.setModes(QCPPainter::pmVectorized | QCPPainter::pmNoCaching);
  m_plot->toPainter(&painter, width(), height());
}

void PlotView::navigate(Qt::Orientations directions) {
  m_plot->axisRect()->setRangeDrag(directions);
  m_plot->axisRect()->setRangeZoom(directions);
  for (QCPAxis* axis : {m_plot->xAxis, m_plot->yAxis}) {
    if (!directions.testFlag(axis->orientation())) continue;
    connect(axis, qOverload<const QCPRange&, const QCPRange&>(&QCPAxis::rangeChanged), this,
            [this, axis](const QCPRange& wanted, const QCPRange& before) { keepInBounds(axis, wanted, before); });
  }
}

void PlotView::bound(QCPAxis* axis, QCPRange limits, double narrowest) {
  m_bounds[axis] = {limits, std::min(narrowest, limits.size())};
  const QSignalBlocker quiet(axis);
  axis->setRange(limits);
}

void PlotView::keepInBounds(QCPAxis* axis, const QCPRange& wanted, const QCPRange& before) {
  const auto bounds = m_bounds.find(axis);
  if (bounds == m_bounds.end() || !dataset()) return;
  const QCPRange& limits = bounds->second.limits;
  const QCPRange kept = wanted.size() < bounds->second.narrowest ? before : wanted.bounded(limits.lower, limits.upper);
  {
    const QSignalBlocker quiet(axis);
    axis->setRange(kept);
  }
  if (kept != before) viewportMoved();
}

void PlotView::countAlong(QCPAxis* axis) { axis->setTicker(QSharedPointer<CountTicker>::create()); }

QCPRange PlotView::padded(double low, double high, double margin) {
  low = plottable(low);
  high = plottable(high);
  const double pad = high > low ? (high - low) * margin : std::max(std::abs(low) * 0.1, 0.5);
  return {low - pad, high + pad};
}

void PlotView::styleAxis(QCPAxis* axis) const {
  const QColor ink = palette().text().color();
  axis->setBasePen(withAlpha(ink, 0.35F));
  axis->setTickPen(withAlpha(ink, 0.35F));
  axis->setSubTicks(false);
  axis->setTickLength(0, 4);
  axis->setTickLabelColor(withAlpha(ink, 0.75F));
  axis->setLabelColor(withAlpha(ink, 0.75F));
  axis->setNumberFormat("g");
  axis->setNumberPrecision(10);
  axis->grid()->setPen(withAlpha(ink, 0.08F));
  axis->grid()->setZeroLinePen(withAlpha(ink, 0.2F));
}

void PlotView::applyPalette() {
  m_plot->setBackground(palette().base());
  styleAxis(m_plot->xAxis);
  styleAxis(m_plot->yAxis);
  m_plot->legend->setBrush(withAlpha(palette().base().color(), 0.88F));
  m_plot->legend->setBorderPen(withAlpha(palette().text().color(), 0.2F));
  m_plot->legend->setTextColor(palette().text().color());
}

std::optional<QPointF> PlotView::coordinatesAt(QPoint pixel) const {
  if (!dataset() || !m_plot->axisRect()->rect().contains(pixel)) return std::nullopt;
  return QPointF(m_plot->xAxis->pixelToCoord(pixel.x()), m_plot->yAxis->pixelToCoord(pixel.y()));
}

bool PlotView::eventFilter(QObject* watched, QEvent* event) {
  if (event->type() == QEvent::Leave && dataset()) hoveredAt(std::nullopt);
  return View::eventFilter(watched, event);
}

void PlotView::changeEvent(QEvent* event) {
  if (event->type() == QEvent::PaletteChange) {
    applyPalette();
    if (dataset()) recolour();
  }
  View::changeEvent(event);
}

}  // namespace tdscope::ui
