#include "ui/views/plot/plot_view.h"

#include "ui/common/qt_text.h"
#include "ui/common/theme.h"
#include "ui/views/plot/sketch.h"
#include "ui/views/wording.h"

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

/// As many ticks as have room for their labels, with enough digits to differ.
void spaceTicks(QCPAxis* axis, QSize area) {
  const QFontMetrics font(axis->tickLabelFont());
  const bool counts = dynamic_cast<CountTicker*>(axis->ticker().data()) != nullptr;
  const int digits = digitsWithin(axis->range().lower, axis->range().upper, 5);
  axis->setNumberPrecision(digits);
  const int label =
      font.horizontalAdvance(counts ? countText(std::llround(axis->range().upper)) : QString(digits + 1, '0'));
  const int fitting = axis->orientation() == Qt::Horizontal ? area.width() / (2 * label + 20) : area.height() / 48;
  axis->ticker()->setTickCount(std::clamp(fitting, 2, 7));
}

}  // namespace

PlotView::PlotView(Workspace& workspace, QWidget* parent) : View(workspace, parent), m_plot(new QCustomPlot(this)) {
  m_plot->setObjectName("plot");
  m_plot->setInteractions(QCP::iRangeDrag | QCP::iRangeZoom);
  m_plot->axisRect()->setMinimumMargins({15, 12, 24, 10});
  m_plot->installEventFilter(this);
  setContent(m_plot, tr("Plot"));
  applyPalette();
  new Sketch(*m_plot, "overlay", [this](QCPPainter& painter) {
    if (dataset()) paintOverlay(painter);
  });

  connect(m_plot, &QCustomPlot::beforeReplot, this, [this] {
    const QList<QCPAxisRect*> rects = m_plot->axisRects();
    for (QCPAxisRect* rect : rects) {
      const QSize area(dataArea().width(), dataArea().height() / static_cast<int>(rects.size()));
      for (QCPAxis* axis : rect->axes(QCPAxis::atLeft | QCPAxis::atBottom)) spaceTicks(axis, area);
    }
  });
  connect(m_plot, &QCustomPlot::mousePress, this, [this](QMouseEvent* event) { m_pressedAt = event->pos(); });
  connect(m_plot, &QCustomPlot::mouseRelease, this, [this](QMouseEvent* event) {
    const bool dragged = (event->pos() - m_pressedAt).manhattanLength() > 3;
    if (dataset() && !dragged && event->button() == Qt::LeftButton && m_plot->axisRectAt(event->pos()) != nullptr)
      clickedAt(event->pos());
  });
  connect(m_plot, &QCustomPlot::mouseMove, this, [this](QMouseEvent* event) { movePointer(event->pos()); });
  connect(m_plot, &QCustomPlot::mouseDoubleClick, this, &PlotView::goHome);
  m_resized.setSingleShot(true);
  m_resized.setInterval(0);
  connect(&m_resized, &QTimer::timeout, this, [this] {
    if (dataset()) viewportMoved();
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

void PlotView::bound(QCPAxis* axis, QCPRange limits, double narrowest, std::optional<QCPRange> home) {
  const bool staysZoomed = isRefreshing() && m_bounds.contains(axis) && axis->range() != m_bounds[axis].home;
  const Bounds& bounds = m_bounds[axis] = {limits, std::min(narrowest, limits.size()), home.value_or(limits)};
  const QSignalBlocker quiet(axis);
  axis->setRange(staysZoomed ? axis->range().bounded(limits.lower, limits.upper) : bounds.home);
}

bool PlotView::isAtHome() const {
  return std::ranges::all_of(m_bounds, [](const auto& entry) { return entry.first->range() == entry.second.home; });
}

void PlotView::reveal(QCPAxis* axis, double coordinate) {
  if (axis->range().contains(coordinate)) return;
  axis->moveRange(coordinate - axis->range().center());
  redraw();
}

void PlotView::goHome() {
  m_pressedAt = {-1, -1};
  for (const auto& [axis, bounds] : m_bounds) axis->setRange(bounds.home);
  redraw();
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

QCPColorScale* PlotView::addColourScale() {
  auto* scale = new QCPColorScale(m_plot);
  m_plot->plotLayout()->addElement(0, 1, scale);
  scale->setRangeDrag(false);
  scale->setRangeZoom(false);
  scale->setBarWidth(12);
  auto* margins = new QCPMarginGroup(m_plot);
  m_plot->axisRect()->setMarginGroup(QCP::msTop | QCP::msBottom, margins);
  m_plot->axisRect()->setMinimumMargins({15, 12, 6, 10});
  scale->setMarginGroup(QCP::msTop | QCP::msBottom, margins);
  return scale;
}

QCPColorGradient PlotView::gradientOf(ColourMap map, const QColor& nanColour) {
  QCPColorGradient gradient;
  gradient.clearColorStops();
  for (std::size_t i = 0; i < map.size(); ++i)
    gradient.setColorStopAt(static_cast<double>(i) / static_cast<double>(map.size() - 1), QColor(map[i]));
  gradient.setNanHandling(QCPColorGradient::nhNanColor);
  gradient.setNanColor(nanColour);
  return gradient;
}

QSize PlotView::dataArea() const {
  constexpr QSize kAxisRoom(170, 70);
  return (m_plot->size() - kAxisRoom).expandedTo({32, 32});
}

void PlotView::redrawOverlay() { m_plot->layer("overlay")->replot(); }

void PlotView::countAlong(QCPAxis* axis) { axis->setTicker(QSharedPointer<CountTicker>::create()); }

QCPRange PlotView::padded(ValueRange range, double margin) {
  const double low = plottable(range.low);
  const double high = plottable(range.high);
  const double pad = high > low ? (high - low) * margin : std::max(std::abs(low) * 0.1, 0.5);
  return {low - pad, high + pad};
}

void PlotView::styleAxis(QCPAxis* axis) {
  const QColor ink = QApplication::palette().text().color();
  axis->setBasePen(withAlpha(ink, 0.35F));
  axis->setTickPen(withAlpha(ink, 0.35F));
  axis->setSubTicks(false);
  axis->setTickLength(0, 4);
  axis->setTickLabelColor(withAlpha(ink, 0.75F));
  axis->setLabelColor(withAlpha(ink, 0.75F));
  axis->setNumberFormat("g");
  axis->setNumberPrecision(8);
  axis->grid()->setPen(withAlpha(ink, 0.08F));
  axis->grid()->setZeroLinePen(withAlpha(ink, 0.2F));
}

QPen PlotView::cursorPen() const { return {withAlpha(palette().text().color(), 0.75F), 1, Qt::DashLine}; }

void PlotView::applyPalette() {
  m_plot->setBackground(palette().base());
  for (QCPAxisRect* rect : m_plot->axisRects()) std::ranges::for_each(rect->axes(), styleAxis);
}

QPointF PlotView::coordinatesOf(QPoint pixel) const {
  return {m_plot->xAxis->pixelToCoord(pixel.x()), m_plot->yAxis->pixelToCoord(pixel.y())};
}

void PlotView::movePointer(std::optional<QPoint> pixel) {
  const QCPAxisRect* rect = pixel ? m_plot->axisRectAt(*pixel) : nullptr;
  m_pointer = rect != nullptr && rect->rect().contains(*pixel) ? pixel : std::nullopt;
  if (!dataset()) return;
  remark();
  redrawOverlay();
}

bool PlotView::handleKey(const QKeyEvent& event) {
  const int key = event.key();
  const bool across = key == Qt::Key_Left || key == Qt::Key_Right;
  const int direction = key == Qt::Key_Left || key == Qt::Key_Up ? -1 : 1;
  if (key == Qt::Key_0 || key == Qt::Key_Home) {
    goHome();
  } else if (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus) {
    for (const auto& entry : m_bounds) entry.first->scaleRange(key == Qt::Key_Minus ? 2 : 0.5);
  } else if (!across && key != Qt::Key_Up && key != Qt::Key_Down) {
    return false;
  } else if (cursorAxis() != nullptr && !event.modifiers().testFlag(Qt::ShiftModifier)) {
    pickPosition(position() + direction);
  } else if (QCPAxis* axis = across ? m_plot->xAxis : m_plot->yAxis; m_bounds.contains(axis)) {
    axis->moveRange(direction * axis->pixelOrientation() * axis->range().size() / 8);
  }
  redraw();
  return true;
}

bool PlotView::eventFilter(QObject* watched, QEvent* event) {
  if (event->type() == QEvent::Leave) movePointer(std::nullopt);
  if (event->type() == QEvent::Resize) m_resized.start();
  if (event->type() == QEvent::KeyPress && dataset() && handleKey(*static_cast<QKeyEvent*>(event))) return true;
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
