#pragma once
#include <QComboBox>

#include "core/vocabulary/results/benchmark_results.h"
#include "ui/jobs/latest_job.h"

namespace tdscope::ui {

/// Chooses a set of results: one that its owner supplies, a kept run, the published table, or a file.
class RunPicker final : public QComboBox {
  Q_OBJECT
 public:
  /// `ownTitles` name the first entries, whose results are set through setOwn().
  RunPicker(const QStringList& ownTitles, QWidget* parent);

  /// Neither gives a signal.
  void setOwn(int place, BenchmarkRun run) { m_runs[static_cast<std::size_t>(place)] = std::move(run); }
  void setKept(const std::vector<BenchmarkRun>& kept);
  [[nodiscard]] const BenchmarkRun& run() const { return m_runs[static_cast<std::size_t>(m_chosen)]; }
  void choose(int place);

 signals:
  void runChosen();
  void failed(const QString& message);

 private:
  void insertRun(int place, BenchmarkRun run);
  void browse();

  std::vector<BenchmarkRun> m_runs;  // one for each entry but the last, which asks for a file
  int m_firstKept;
  int m_chosen = 0;
  LatestJob m_reading{Lane::Action};
};

}  // namespace tdscope::ui
