#pragma once
#include <QDialog>
#include <QTimer>

#include <functional>

#include "core/actions/plan.h"
#include "ui/state/workspace.h"

class QFormLayout;
class QProgressBar;
class QPushButton;

namespace tdscope::ui {

class EquivalentsBox;
class Notice;
class PlanModel;
class ScopeEditor;

/// An action's three steps: a plan that follows the options, a run that can be cancelled, and a checked report.
class ActionDialog : public QDialog {
  Q_OBJECT
 public:
  /// During a run, this cancels it and the dialog stays.
  void reject() override;

 signals:
  void produced(const tdscope::DatasetPtr& result);

 protected:
  /// Each runs on a worker, so captures values only.
  struct Steps {
    std::function<Plan(const Job&)> plan;
    std::function<Outcome(const Job&)> run;
    std::function<std::vector<std::string>(const Job&)> slowWarnings;  ///< May be empty.
  };

  ActionDialog(const Focus& focus, const QString& verb, bool editsDTypes, QWidget* parent);

  /// For the options as they stand. Throws Error for one that cannot be read.
  [[nodiscard]] virtual Steps steps() const = 0;
  void optionsChanged();

  [[nodiscard]] const DatasetPtr& dataset() const { return m_dataset; }
  [[nodiscard]] const ScopeEditor& scopeEditor() const { return *m_scope; }
  [[nodiscard]] QFormLayout& options() const { return *m_form; }

 private:
  void replan();
  void showPlan(Plan plan);
  void showProblem(const QString& message);
  void addWarnings(const std::vector<std::string>& warnings);
  void run();
  void setRunning(bool running);
  void showOutcome(Outcome outcome);

  DatasetPtr m_dataset;
  ScopeEditor* m_scope;
  QWidget* m_options;
  QFormLayout* m_form;
  PlanModel* m_model;
  Notice* m_summary;
  Notice* m_warnings;
  Notice* m_error;
  EquivalentsBox* m_equivalents;
  QProgressBar* m_progress;
  QPushButton* m_run;
  QPushButton* m_cancel;
  QStringList m_warningLines;
  QTimer m_settle;
  QTimer m_poll;
  LatestJob m_planning;
  LatestJob m_checking{Lane::Scan};
  LatestJob m_running{Lane::Action};
};

}  // namespace tdscope::ui
