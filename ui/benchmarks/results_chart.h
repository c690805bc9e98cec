#pragma once
#include <qcustomplot.h>

#include "core/benchmarks/comparison.h"

namespace tdscope::ui {

/// A bar for each case, in the table's order: its rate over the baseline's or, with no baseline, its time.
class ResultsChart final : public QCustomPlot {
  Q_OBJECT
 public:
  explicit ResultsChart(QWidget* parent);

  void setCases(std::vector<ComparedCase> cases);
  /// -1 for none.
  void markRow(int row);

 signals:
  void rowPicked(int row);

 protected:
  void changeEvent(QEvent* event) override;

 private:
  void rebuild();
  [[nodiscard]] int rowAt(QPoint pixel) const;

  std::vector<ComparedCase> m_cases;
  int m_marked = -1;
};

}  // namespace tdscope::ui
