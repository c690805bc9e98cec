#include "ui/questions/side_plot.h"

#include <numeric>

#include "ui/common/theme.h"
#include "ui/views/plot/plot_view.h"

namespace tdscope::ui {

SidePlot::SidePlot(const QString& objectName, const QString& xLabel, const QString& yLabel, QWidget* parent)
    : QCustomPlot(parent) {
  setObjectName(objectName);
  setAccessibleName(yLabel + " / " + xLabel);
  setFocusPolicy(Qt::NoFocus);
  xAxis->setLabel(xLabel);
  yAxis->setLabel(yLabel);
  hide();
}

void SidePlot::clear() {
  clearPlottables();
  hide();
}

QCPGraph& SidePlot::addLine(const QVector<double>& x, const QVector<double>& y, const QString& name) {
  QCPGraph* line = addGraph();
  for (qsizetype i = 0; i < x.size(); ++i)
    line->addData(PlotView::plottable(x[i]), std::isfinite(y[i]) ? PlotView::plottable(y[i]) : qQNaN());
  line->setName(name);
  legend->setVisible(!name.isEmpty());
  rescaleAxes();
  for (QCPAxis* axis : {xAxis, yAxis}) axis->scaleRange(1.1);
  restyle();
  show();
  return *line;
}

void SidePlot::addDensity(const Histogram& bins, const QString& name) {
  const double area = std::accumulate(bins.counts.begin(), bins.counts.end(), 0.0) * bins.width;
  if (!(area > 0)) return;
  QVector<double> edges;
  QVector<double> densities;
  for (std::size_t bin = 0; bin <= bins.counts.size(); ++bin) {
    edges << bins.edge(bin);
    densities << (bin < bins.counts.size() ? static_cast<double>(bins.counts[bin]) / area : 0);
  }
  addLine(edges, densities, name).setLineStyle(QCPGraph::lsStepLeft);
}

void SidePlot::changeEvent(QEvent* event) {
  if (event->type() == QEvent::PaletteChange) restyle();
  QCustomPlot::changeEvent(event);
}

void SidePlot::resizeEvent(QResizeEvent* event) {
  xAxis->ticker()->setTickCount(std::clamp(width() / (16 * fontMetrics().averageCharWidth()), 2, 6));
  yAxis->ticker()->setTickCount(std::clamp(height() / (3 * fontMetrics().height()), 2, 5));
  QCustomPlot::resizeEvent(event);
}

void SidePlot::restyle() {
  setBackground(palette().base());
  for (QCPAxis* axis : {xAxis, yAxis}) PlotView::styleAxis(axis);
  legend->setBrush(withAlpha(palette().base().color(), 0.7F));
  legend->setBorderPen(Qt::NoPen);
  legend->setMargins({2, 1, 2, 3});
  legend->setRowSpacing(2);
  legend->setIconSize(14, 10);
  legend->setTextColor(palette().text().color());
  for (int i = 0; i < graphCount(); ++i) graph(i)->setPen(seriesColour(i));
  replot(rpQueuedReplot);
}

}  // namespace tdscope::ui
