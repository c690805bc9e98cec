#pragma once
#include <qcustomplot.h>

#include "core/benchmarks/comparison.h"

namespace tdscope::ui {

/// A labelled bar for each case, level with its row of the table: its rate over the baseline's or, with no baseline,
/// its time.
class ResultsChart final : public QCustomPlot {
  Q_OBJECT
 public:
  /// It scrolls with `table`, and must stand beside it.
  ResultsChart(QTreeView& table, QWidget* parent);

  /// In the table's order.
  void setCases(std::vector<ComparedCase> cases);

 protected:
  void changeEvent(QEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;

 private:
  void rebuild();
  void addBars();
  void alignWithTable();
  void drawMark(QCPPainter& painter) const;
  void drawLabels(QCPPainter& painter) const;
  /// Empty for a case that has no bar.
  [[nodiscard]] std::optional<double> valueOf(const ComparedCase& compared) const;
  [[nodiscard]] QRectF rowRect(int row) const;

  QTreeView& m_table;
  std::vector<ComparedCase> m_cases;
  bool m_showsRatios = false;
};

}  // namespace tdscope::ui
