#pragma once
#include <QTimer>
#include <QWidget>

#include "core/vocabulary/requests/benchmarks.h"
#include "ui/state/workspace.h"

class QComboBox;
class QLineEdit;
class QProgressBar;
class QPushButton;
class QSpinBox;

namespace tdscope::ui {

/// Chooses cases, and has the service run them.
class RunControls final : public QWidget {
  Q_OBJECT
 public:
  RunControls(const Workspace& workspace, QWidget* parent);

  /// Measures the selected dataset.
  void runOnDataset();

 signals:
  /// With the runs kept from before it.
  void started(const std::vector<tdscope::BenchmarkRun>& kept, const std::string& dataset);
  /// The run so far, and at last the whole of it.
  void progressed(const tdscope::BenchmarkRun& run);
  void failed(const QString& message);

 private:
  [[nodiscard]] BenchmarkCases chosenCases() const;
  void listCases();
  void runOrCancel();
  void run(const ServicePtr& service, const BenchmarkCases& cases);
  void refresh();

  const Workspace& m_workspace;
  QComboBox* m_group;
  QLineEdit* m_filter;
  QSpinBox* m_repetitions;
  QPushButton* m_run;
  QLineEdit* m_python;
  QPushButton* m_runOnDataset;
  QProgressBar* m_progress;
  std::vector<std::string> m_names;
  QTimer m_ticker{this};
  LatestJob m_listing{Lane::Action};
  LatestJob m_running{Lane::Action};
};

}  // namespace tdscope::ui
