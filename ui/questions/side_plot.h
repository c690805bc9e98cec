#pragma once
#include <qcustomplot.h>

#include "core/vocabulary/results/histogram.h"

namespace tdscope::ui {

/// A small plot beside a list. It is hidden while it has no lines.
class SidePlot final : public QCustomPlot {
 public:
  SidePlot(const QString& objectName, const QString& xLabel, const QString& yLabel, QWidget* parent);

  void clear();
  /// One with a name is in the legend.
  QCPGraph& addLine(const QVector<double>& x, const QVector<double>& y, const QString& name = {});
  /// As a density, so that leaves of different lengths compare.
  void addDensity(const Histogram& bins, const QString& name);

 private:
  void changeEvent(QEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void restyle();
};

}  // namespace tdscope::ui
