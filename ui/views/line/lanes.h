#pragma once
#include <qcustomplot.h>

namespace tdscope::ui {

/// Lays a plot out as a legend above axis rects, one below another. All follow the plot's own x axis.
class Lanes {
 public:
  explicit Lanes(QCustomPlot& plot);

  /// The plot must have no plottables while this changes.
  void setCount(int count);
  [[nodiscard]] int count() const { return static_cast<int>(m_rects.size()); }
  [[nodiscard]] QCPAxis* xAxis(int lane) const { return m_rects[lane]->axis(QCPAxis::atBottom); }
  [[nodiscard]] QCPAxis* yAxis(int lane) const { return m_rects[lane]->axis(QCPAxis::atLeft); }
  /// From the top of the first lane to the bottom of the last.
  [[nodiscard]] QRect area() const { return m_rects.front()->rect().united(m_rects.back()->rect()); }
  void setRowLabel(const QString& label);

 private:
  void beforeReplot();

  QCustomPlot& m_plot;
  QCPMarginGroup* m_margins;
  QList<QCPAxisRect*> m_rects;
};

}  // namespace tdscope::ui
