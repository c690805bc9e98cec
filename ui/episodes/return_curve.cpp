#include "ui/episodes/return_curve.h"

#include "ui/common/theme.h"
#include "ui/views/plot/plot_view.h"

namespace tdscope::ui {

ReturnCurve::ReturnCurve(const QString& objectName, EpisodeBook& episodes, QWidget* parent)
    : QCustomPlot(parent), m_episodes(episodes), m_mean(addGraph()), m_low(addGraph()), m_high(addGraph()) {
  setObjectName(objectName);
  setAccessibleName(tr("Return of each episode"));
  setFocusPolicy(Qt::NoFocus);
  setMinimumSize(1, 1);  // QCustomPlot complains of having no pixels
  setInteractions(QCP::iRangeDrag | QCP::iRangeZoom);
  axisRect()->setRangeDrag(Qt::Horizontal);
  axisRect()->setRangeZoom(Qt::Horizontal);
  axisRect()->setMinimumMargins({4, 8, 14, 4});
  yAxis->setLabel(tr("return"));
  PlotView::countAlong(xAxis);
  m_high->setChannelFillGraph(m_low);
  restyle();

  connect(&episodes, &EpisodeBook::changed, this, &ReturnCurve::fetch);
  connect(xAxis, qOverload<const QCPRange&>(&QCPAxis::rangeChanged), this, [this](QCPRange wanted) {
    constexpr double kFewestEpisodes = 4;
    if (wanted.size() < kFewestEpisodes)
      wanted = {wanted.center() - kFewestEpisodes / 2, wanted.center() + kFewestEpisodes / 2};
    const QSignalBlocker quiet(xAxis);
    xAxis->setRange(wanted.bounded(extent().lower, extent().upper));
    m_isZoomed = wanted.size() < extent().size();
    fetch();
  });
  connect(this, &QCustomPlot::mouseDoubleClick, this, [this] {
    m_pressedAt = {-1, -1};
    m_isZoomed = false;
    fetch();
  });
  connect(this, &QCustomPlot::mousePress, this, [this](QMouseEvent* event) { m_pressedAt = event->pos(); });
  connect(this, &QCustomPlot::mouseRelease, this, [this](QMouseEvent* event) {
    if ((event->pos() - m_pressedAt).manhattanLength() <= 3 && axisRect()->rect().contains(event->pos()))
      emit m_episodes.episodeWanted(std::llround(xAxis->pixelToCoord(event->pos().x())));
  });
}

QCPRange ReturnCurve::extent() const {
  const EpisodeCounts& counts = m_episodes.counts();
  const auto first = static_cast<double>(counts.firstNumber);
  return {first - 0.5, first + static_cast<double>(std::max<std::int64_t>(counts.all, 1)) - 0.5};
}

void ReturnCurve::fetch() {
  const ListedEpisodesPtr& listed = m_episodes.listed();
  if (!listed || !isVisible()) return;
  const QCPRange wanted = m_isZoomed ? xAxis->range() : extent();
  const Range numbers{std::llround(wanted.lower) - 1, std::llround(wanted.upper) + 2};
  m_job.ask({}, listed->dataset, ReturnCurveRequest{listed->found.list, numbers},
            [this](const std::vector<ReturnSpan>& spans) { take(spans); });
}

void ReturnCurve::take(const std::vector<ReturnSpan>& spans) {
  constexpr std::size_t kMostDots = 300;
  std::optional<ValueRange> range;
  for (QCPGraph* line : {m_mean, m_low, m_high}) line->data()->clear();
  for (const ReturnSpan& span : spans) {
    if (!std::isfinite(span.mean)) continue;
    m_mean->addData(span.number, PlotView::plottable(span.mean));
    m_low->addData(span.number, PlotView::plottable(span.low));
    m_high->addData(span.number, PlotView::plottable(span.high));
    range = ValueRange{span.low, span.high}.joined(range.value_or(ValueRange{span.low, span.high}));
  }
  m_mean->setScatterStyle({spans.size() <= kMostDots ? QCPScatterStyle::ssDisc : QCPScatterStyle::ssNone, 4});
  const QSignalBlocker quiet(xAxis);
  if (!m_isZoomed) xAxis->setRange(extent());
  yAxis->setRange(PlotView::padded(range.value_or(ValueRange()), 0.08));
  replot(rpQueuedReplot);
}

void ReturnCurve::restyle() {
  setBackground(palette().base());
  for (QCPAxis* axis : {xAxis, yAxis}) PlotView::styleAxis(axis);
  m_mean->setPen(seriesColour(0));
  for (QCPGraph* edge : {m_low, m_high}) edge->setPen(Qt::NoPen);
  m_high->setBrush(withAlpha(seriesColour(0), 0.2F));
  replot(rpQueuedReplot);
}

void ReturnCurve::changeEvent(QEvent* event) {
  if (event->type() == QEvent::PaletteChange) restyle();
  QCustomPlot::changeEvent(event);
}

void ReturnCurve::showEvent(QShowEvent* event) {
  QCustomPlot::showEvent(event);
  fetch();
}

void ReturnCurve::resizeEvent(QResizeEvent* event) {
  xAxis->setLabel(height() > 9 * fontMetrics().height() ? tr("episode") : QString());
  yAxis->ticker()->setTickCount(std::clamp(height() / 55, 2, 7));
  QCustomPlot::resizeEvent(event);
}

}  // namespace tdscope::ui
