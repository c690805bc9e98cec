#pragma once
#include <qcustomplot.h>

namespace tdscope::ui {

/// A small plot beside a list. It is hidden while it has no lines.
class SidePlot final : public QCustomPlot {
 public:
  SidePlot(const QString& objectName, const QString& xLabel, const QString& yLabel, QWidget* parent);

  void clear();
  /// One with a name is in the legend.
  QCPGraph& addLine(const QVector<double>& x, const QVector<double>& y, const QString& name = {});

 private:
  void changeEvent(QEvent* event) override;
  void restyle();
};

}  // namespace tdscope::ui
