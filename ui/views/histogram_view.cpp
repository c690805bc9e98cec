#include "core/vocabulary/requests/histogram.h"
#include "ui/common/expression_edit.h"
#include "ui/common/qt_text.h"
#include "ui/common/theme.h"
#include "ui/views/plot/plot_view.h"
#include "ui/views/range_option.h"
#include "ui/views/wording.h"

namespace tdscope::ui {
namespace {

constexpr int kUsualBins = 256;
constexpr int kMostBins = 1024;

/// Counts of the finite values. Zooming in counts again, in finer bins.
class HistogramView final : public PlotView {
 public:
  HistogramView(Workspace& workspace, QWidget* parent)
      : PlotView(workspace, parent), m_bars(new QCPBars(plot().xAxis, plot().yAxis)), m_mask(makeMaskEdit(this)) {
    options().addNumber("bins", tr("Bins, up to"), {2, kMostBins}, kUsualBins);
    options().addToggle("logCounts", tr("Log counts"));
    m_range.emplace(options(), tr("Range"), false);
    options().addField("mask", tr("Mask"), m_mask, 16);
    navigate(Qt::Horizontal);
    plot().yAxis->setLabel(tr("count"));
    plot().axisRect()->setMinimumMargins({15, 2 * fontMetrics().height(), 24, 10});
  }

  [[nodiscard]] Exportable exportable() const override {
    const ProfileOptions asked{.quantiles = {kShownQuantiles.begin(), kShownQuantiles.end()},
                               .mask = options().text("mask")};
    const auto sheet = [bins = m_found ? m_found->bins.inside : Histogram()](const Job&) {
      Sheet counts{{"from", "below", "count"}};
      for (std::size_t bin = 0; bin < bins.counts.size(); ++bin)
        counts.rows.push_back({bins.edge(bin), bins.edge(bin + 1), bins.counts[bin]});
      return counts;
    };
    Exportable all = exportableOf(sheet, reproduce(*dataset(), ProfileRequest{subject().selection, asked}));
    if (!m_found || m_found->isSample) all.sheet = {};
    return all;
  }

 private:
  void reset() override {
    m_job.abandon();
    if (!isRefreshing()) m_found.reset();
    m_isFitted = m_isFitted && isRefreshing() && !isAtHome();
    if (!dataset()) return;
    m_mask->offerKeysOf(dataset());
    plot().xAxis->setLabel(valueNoun(subject()));
    // Few floats make a ragged picture in many bins. Integers keep a bin each for as long as they can.
    const double suited =
        isIntegral(*subject().dtype) ? kUsualBins : 2 * std::sqrt(static_cast<double>(elementCount(subject().shape)));
    options().setLimits("bins", kMostBins, static_cast<int>(std::clamp<double>(suited, 16, kUsualBins)));
    recolour();
    count();
  }

  void optionChanged(const QString& name) override {
    if (RangeOption::owns(name) || name == "mask") m_isFitted = false;
    if (name == "logCounts") {
      recolour();
    } else {
      count();
    }
  }

  void viewportMoved() override {
    if (m_isFitted && plot().xAxis->range() != m_counted) count();
  }

  void count() {
    m_counted = plot().xAxis->range();
    const RangeChoice choice = m_isFitted && !isAtHome()
                                   ? RangeChoice{RangeMode::Manual, {m_counted.lower, m_counted.upper}}
                                   : m_range->choice();
    const HistogramRequest request{subject().selection, static_cast<std::size_t>(options().number("bins")), choice,
                                   options().text("mask")};
    m_job.askWithDrafts(
        tr("Counting"), dataset(), request, [this](HistogramAnswer found, bool) { take(std::move(found)); },
        request.mask.empty() ? reportFailure() : blameOptions([this] {
          m_found.reset();
          recolour();
        }));
  }

  /// The bar of the integer n stands over n, not between n and n + 1.
  [[nodiscard]] double barShift() const { return isIntegral(*subject().dtype) ? -0.5 : 0; }

  void take(HistogramAnswer found) {
    m_found = std::move(found);
    if (!m_isFitted) {
      const Histogram& bins = m_found->bins.inside;
      const ValueRange drawn{bins.low + barShift(), bins.edge(bins.counts.size()) + barShift()};
      const auto& finite = m_found->statistics.finite;
      m_counted = padded(drawn, 0.02);
      const ValueRange all = finite ? drawn.joined({toDouble(finite->min), toDouble(finite->max)}) : drawn;
      const double finest = std::max(std::abs(m_counted.lower), std::abs(m_counted.upper)) * 1e-12;
      bound(plot().xAxis, padded(all, 0.02), std::max(finest, isIntegral(*subject().dtype) ? 2.0 : 0.0), m_counted);
      const bool countable = isIntegral(*subject().dtype) && std::max(-all.low, all.high) < 1e15;
      if (countable) {
        countAlong(plot().xAxis);
      } else {
        plot().xAxis->setTicker(QSharedPointer<QCPAxisTicker>::create());
      }
      m_range->note(drawn);
      m_isFitted = !m_found->isSample;
    }
    recolour();
    setProgress(m_found->isSample ? Progress::Partial : Progress::Complete);
  }

  void recolour() override {
    const bool logarithmic = options().isOn("logCounts");
    const Histogram bins = m_found ? m_found->bins.inside : Histogram();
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
    if (logarithmic) {
      plot().yAxis->setTicker(QSharedPointer<QCPAxisTickerLog>::create());
    } else {
      countAlong(plot().yAxis);
    }
    plot().yAxis->setRange(logarithmic ? 0.5 : 0, highest * (logarithmic ? 2 : 1.05));
    redraw();
    remark();
  }

  /// A box plot of the quantiles above the bars, and at either end the count of what lies beyond.
  void paintOverlay(QCPPainter& painter) override {
    if (!m_found || m_found->quantiles.empty()) return;
    const QRect area = plot().axisRect()->rect();
    const double y = area.top() - fontMetrics().height();
    const auto x = [&](std::size_t i) {
      return std::clamp<double>(plot().xAxis->coordToPixel(m_found->quantiles[i]), area.left(),
                                std::max(area.left(), area.right()));
    };
    painter.setPen(withAlpha(palette().text().color(), 0.6F));
    painter.drawLine(QLineF(x(0), y, x(4), y));
    painter.setBrush(palette().window());
    painter.drawRect(QRectF(QPointF(x(1), y - 5), QPointF(x(3), y + 5)));
    painter.fillRect(QRectF(x(2) - 1, y - 5, 2, 11), seriesColour(1));
    painter.setPen(toneColour(Tone::Caution));
    const QRect inner = area.adjusted(8, 2, -4, 0);
    if (m_found->bins.below > 0)
      painter.drawText(inner, Qt::AlignLeft, tr("← %1 more").arg(countText(m_found->bins.below)));
    if (m_found->bins.above > 0)
      painter.drawText(inner, Qt::AlignRight, tr("%1 more →").arg(countText(m_found->bins.above)));
  }

  [[nodiscard]] QString readOut(double x) const {
    const Histogram& bins = m_found->bins.inside;
    const double place = bins.width > 0 ? std::floor((x - barShift() - bins.low) / bins.width) : -1;
    if (!(place >= 0 && place < static_cast<double>(bins.counts.size()))) return {};
    const auto bin = static_cast<std::size_t>(place);
    const QString low = numberText(bins.edge(bin), 10);
    const QString span = barShift() != 0 && bins.width == 1
                             ? low
                             : tr("From %1 to below %2").arg(low, numberText(bins.edge(bin + 1), 10));
    return tr("%1:  %2 values").arg(span, countText(bins.counts[bin]));
  }

  void remark() override {
    if (!m_found) return emit remarked({});
    if (m_found->isSample) return emit remarked(tr("Counted in a sample while every value is read…"));
    if (const QString text = pointer() ? readOut(coordinatesOf(*pointer()).x()) : ""; !text.isEmpty())
      return emit remarked(text);
    const Statistics& stats = m_found->statistics;
    if (!stats.finite) return emit remarked(tr("There are no finite values to count."));
    // They come from a second pass, so a file that was being written may have had no finite value left.
    if (m_found->quantiles.empty()) return emit remarked({});
    QStringList quantiles;
    const int digits = digitsWithin(m_found->quantiles.front(), m_found->quantiles.back(), 4);
    for (std::size_t i = 0; i < kShownQuantiles.size(); ++i)
      quantiles
          << QStringLiteral("%1%: %2").arg(kShownQuantiles[i] * 100).arg(numberText(m_found->quantiles[i], digits));
    QString text =
        (m_found->quantilesAreExact ? tr("Quantiles  ") : tr("Approximate quantiles  ")) + quantiles.join(",  ");
    if (!options().text("mask").empty())
      text.prepend(
          tr("Of %1 values under the mask, mean %2, std %3.  ")
              .arg(countText(stats.count), numberText(stats.finite->mean, 4), numberText(stats.finite->std, 4)));
    if (stats.nan + stats.inf > 0) text += tr(".  %1 not finite.").arg(countText(stats.nan + stats.inf));
    emit remarked(text);
  }

  QCPBars* m_bars;
  ExpressionEdit* m_mask;
  std::optional<RangeOption> m_range;
  std::optional<HistogramAnswer> m_found;
  bool m_isFitted = false;
  QCPRange m_counted;
  LatestJob m_job;
};

}  // namespace

const ViewKind kHistogramView{"histogram", QT_TR_NOOP("Histogram"),
                              [](const Subject& subject) { return subject.readable ? 3 : 0; }, makeView<HistogramView>};

}  // namespace tdscope::ui
