#include "ui/views/line/lanes.h"

#include "ui/views/plot/plot_view.h"

namespace tdscope::ui {

Lanes::Lanes(QCustomPlot& plot) : m_plot(plot), m_margins(new QCPMarginGroup(&plot)), m_rects{plot.axisRect()} {
  // The legend gets a row of its own, so that it covers no data.
  QCPLegend* legend = plot.legend;
  legend->setFillOrder(QCPLayoutGrid::foColumnsFirst);
  legend->setIconSize(14, 12);
  legend->setIconTextPadding(5);
  legend->setMargins({16, 6, 8, 0});
  legend->setColumnSpacing(14);
  legend->setRowSpacing(0);
  legend->setBrush(Qt::NoBrush);
  legend->setBorderPen(Qt::NoPen);
  legend->setVisible(true);
  auto* legendRow = new QCPLayoutGrid;
  plot.plotLayout()->insertRow(0);
  plot.plotLayout()->addElement(0, 0, legendRow);
  legendRow->addElement(0, 0, legend);
  legendRow->addElement(0, 1, new QCPLayoutElement(&plot));
  legendRow->setColumnStretchFactor(0, 0.001);
  plot.plotLayout()->setRowStretchFactor(0, 0.001);
  plot.plotLayout()->setRowSpacing(0);
  plot.setAutoAddPlottableToLegend(false);
  m_rects.front()->setMarginGroup(QCP::msLeft | QCP::msRight, m_margins);
  QObject::connect(&plot, &QCustomPlot::beforeReplot, &plot, [this] { beforeReplot(); });
}

void Lanes::setCount(int count) {
  while (m_rects.size() > count) m_plot.plotLayout()->remove(m_rects.takeLast());
  m_plot.plotLayout()->simplify();
  while (m_rects.size() < count) {
    auto* rect = m_rects.emplace_back(new QCPAxisRect(&m_plot));
    m_plot.plotLayout()->addElement(m_plot.plotLayout()->rowCount(), 0, rect);
    rect->setMarginGroup(QCP::msLeft | QCP::msRight, m_margins);
    rect->setRangeDragAxes(m_plot.xAxis, nullptr);
    rect->setRangeZoomAxes(m_plot.xAxis, nullptr);
    for (QCPAxis* axis : rect->axes()) {
      axis->setLayer("axes");
      axis->grid()->setLayer("grid");
      PlotView::styleAxis(axis);
    }
  }
  for (int lane = 0; lane < count; ++lane) {
    m_rects[lane]->setMinimumSize(1, 1);
    m_rects[lane]->setMinimumMargins({15, lane == 0 ? 8 : 3, 24, 4});
    xAxis(lane)->setTicker(m_plot.xAxis->ticker());
    xAxis(lane)->setTickLabels(lane == count - 1);
    xAxis(lane)->setLabel({});
  }
}

void Lanes::setRowLabel(const QString& label) { xAxis(count() - 1)->setLabel(label); }

void Lanes::beforeReplot() {
  // The last lane also holds the ticks' labels, so it gets that much more.
  const double labels = 2.2 * m_plot.fontMetrics().height();
  const double each = std::max((m_plot.height() - 2 * labels) / count(), 1.0);
  for (int lane = 0; lane < count(); ++lane) {
    if (lane > 0) xAxis(lane)->setRange(m_plot.xAxis->range());
    yAxis(lane)->setTickLabels(each > 2 * m_plot.fontMetrics().height());
    m_plot.plotLayout()->setRowStretchFactor(lane + 1, lane == count() - 1 ? 1 + labels / each : 1);
  }
  int widest = 1;
  for (QCPLayoutElement* item : m_plot.legend->elements(false)) {
    if (item == nullptr) continue;
    item->setMargins({0, 0, 0, 2});  // or an underscore is cut off
    widest = std::max(widest, item->minimumOuterSizeHint().width());
  }
  const int across = std::max((m_plot.width() - 24) / (widest + m_plot.legend->columnSpacing()), 1);
  if (across == m_plot.legend->wrap()) return;
  m_plot.legend->setWrap(across);
  m_plot.legend->setFillOrder(QCPLayoutGrid::foColumnsFirst, true);
}

}  // namespace tdscope::ui
