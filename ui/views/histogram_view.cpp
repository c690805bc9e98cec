#include <QCheckBox>
#include <QHBoxLayout>
#include <QSpinBox>

#include "core/query/summary_query.h"
#include "ui/common/qt_text.h"
#include "ui/common/theme.h"
#include "ui/views/plot_view.h"

namespace tdscope::ui {
namespace {

/// Counts of the finite values. Zooming in counts again, in finer bins.
class HistogramView final : public PlotView {
 public:
  explicit HistogramView(QWidget* parent)
      : PlotView(parent),
        m_bars(new QCPBars(plot().xAxis, plot().yAxis)),
        m_controls(new QWidget(this)),
        m_bins(new QSpinBox(m_controls)),
        m_logCounts(new QCheckBox(tr("Log counts"), m_controls)) {
    navigate(Qt::Horizontal);
    plot().yAxis->setLabel(tr("count"));
    m_bins->setObjectName("bins");
    m_bins->setRange(2, 1024);
    m_bins->setValue(128);
    m_bins->setPrefix(tr("up to "));
    m_bins->setSuffix(tr(" bins"));
    m_bins->setKeyboardTracking(false);
    m_logCounts->setObjectName("logCounts");
    auto* row = new QHBoxLayout(m_controls);
    row->setContentsMargins({});
    row->addWidget(m_logCounts);
    row->addWidget(m_bins);
    connect(m_bins, &QSpinBox::valueChanged, this, &HistogramView::viewportMoved);
    connect(m_logCounts, &QCheckBox::toggled, this, &HistogramView::recolour);
  }

  [[nodiscard]] QWidget* controls() const override { return m_controls; }

 private:
  void reset() override {
    m_job.abandon();
    m_found.reset();
    m_whole.reset();
    if (!dataset()) return;
    plot().xAxis->setLabel(isComplex(*subject().dtype) ? tr("magnitude") : tr("value"));
    recolour();
    viewportMoved();
  }

  void viewportMoved() override {
    if (!dataset()) return;
    HistogramRequest request{subject().selection, static_cast<std::size_t>(m_bins->value())};
    const QCPRange visible = plot().xAxis->range();
    if (m_whole && visible.size() < 0.99 * m_whole->size()) request.range = {visible.lower, visible.upper};
    m_job.start(
        tr("Counting"), [source = dataset(), request](const Job& job) { return queryHistogram(*source, request, job); },
        [this](Distribution found) { take(std::move(found)); }, reportFailure());
    hoveredAt(std::nullopt);
  }

  /// The bar of the integer n stands over n, not between n and n + 1.
  [[nodiscard]] double barShift() const { return isIntegral(*subject().dtype) ? -0.5 : 0; }

  void take(Distribution found) {
    m_found = std::move(found);
    const Histogram& bins = m_found->histogram;
    if (!m_whole) {
      m_whole = padded(bins.low + barShift(), bins.edge(bins.counts.size()) + barShift(), 0.02);
      const double finest = std::max(std::abs(m_whole->lower), std::abs(m_whole->upper)) * 1e-12;
      bound(plot().xAxis, *m_whole, std::max(finest, isIntegral(*subject().dtype) ? 2.0 : 0.0));
    }
    recolour();
    hoveredAt(std::nullopt);
  }

  void recolour() override {
    const bool logarithmic = m_logCounts->isChecked();
    const Histogram bins = m_found ? m_found->histogram : Histogram();
    double highest = 1;
    m_bars->data()->clear();
    for (std::size_t bin = 0; bin < bins.counts.size(); ++bin) {
      if (bins.counts[bin] > 0)
        m_bars->addData(plottable(bins.edge(bin) + bins.width / 2 + barShift()), static_cast<double>(bins.counts[bin]));
      highest = std::max(highest, static_cast<double>(bins.counts[bin]));
    }
    m_bars->setWidth(bins.width > 0 ? bins.width : plot().xAxis->range().size() / 20);
    m_bars->setPen(QPen(seriesColour(0), 0));  // the outline keeps a count of one visible beside millions
    m_bars->setBrush(withAlpha(seriesColour(0), 0.55F));
    m_bars->setAntialiased(false);
    plot().yAxis->setScaleType(logarithmic ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
    logarithmic ? plot().yAxis->setTicker(QSharedPointer<QCPAxisTickerLog>::create()) : countAlong(plot().yAxis);
    plot().yAxis->setRange(logarithmic ? 0.5 : 0, highest * (logarithmic ? 2 : 1.05));
    redraw();
  }

  void hoveredAt(std::optional<QPointF> coordinates) override {
    if (!m_found) return emit remarked(tr("Counting…"));
    const Histogram& bins = m_found->histogram;
    const double place =
        coordinates && bins.width > 0 ? std::floor((coordinates->x() - barShift() - bins.low) / bins.width) : -1;
    if (place >= 0 && place < static_cast<double>(bins.counts.size())) {
      const auto bin = static_cast<std::size_t>(place);
      const QString low = shown(formatBriefly(bins.edge(bin)));
      const QString span = barShift() != 0 && bins.width == 1
                               ? low
                               : tr("From %1 to below %2").arg(low, shown(formatBriefly(bins.edge(bin + 1))));
      return emit remarked(tr("%1:  %2 values").arg(span, countText(bins.counts[bin])));
    }
    const Statistics& stats = m_found->statistics;
    if (!stats.finite) return emit remarked(tr("There are no finite values to count."));
    const QString leftOut =
        stats.nan + stats.inf > 0
            ? tr("%1 NaN and %2 infinite left out. ").arg(countText(stats.nan), countText(stats.inf))
            : QString();
    emit remarked(leftOut + tr("Scroll to zoom into finer bins, double-click to fit."));
  }

  QCPBars* m_bars;
  QWidget* m_controls;
  QSpinBox* m_bins;
  QCheckBox* m_logCounts;
  std::optional<Distribution> m_found;
  std::optional<QCPRange> m_whole;
  LatestJob m_job;
};

}  // namespace

const ViewKind kHistogramView{"histogram", QT_TR_NOOP("Histogram"),
                              [](const Subject& subject) { return subject.readable ? 3 : 0; }, makeView<HistogramView>};

}  // namespace tdscope::ui
