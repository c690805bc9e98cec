#pragma once
#include <QWidget>

#include "core/benchmarks/comparison.h"
#include "ui/state/workspace.h"

class QLabel;
class QPushButton;
class QSortFilterProxyModel;
class QTreeView;

namespace tdscope::ui {

class Notice;
class ResultsChart;
class ResultsModel;
class RunControls;
class RunPicker;

/// Runs benchmarks, and shows a set of results beside a baseline.
class BenchmarkPanel final : public QWidget {
  Q_OBJECT
 public:
  BenchmarkPanel(const Workspace& workspace, QWidget* parent);

  void runOnDataset();

 private:
  void layOut();
  void loadKeptRuns();
  void showComparison();
  void showChart();
  void exportReport();

  RunControls* m_controls;
  RunPicker* m_results;
  RunPicker* m_baseline;
  QPushButton* m_export;
  Notice* m_problem;
  QLabel* m_conclusions;
  QLabel* m_headline;
  QLabel* m_summary;
  ResultsModel* m_model;
  QSortFilterProxyModel* m_sorted;
  QTreeView* m_table;
  ResultsChart* m_chart;
  Comparison m_comparison;
  LatestJob m_loading{Lane::Action};
  LatestJob m_exporting{Lane::Action};
};

}  // namespace tdscope::ui
