#pragma once
#include <QDialog>
#include <QTimer>

#include <functional>

#include "core/vocabulary/requests/actions.h"
#include "ui/state/workspace.h"

class QFormLayout;
class QProgressBar;
class QPushButton;

namespace tdscope::ui {

class EquivalentsBox;
class LossBox;
class Notice;
class PlanModel;
class ScopeEditor;

/// An action's three steps: a plan that follows the options, a run that can be cancelled, and a checked report.
class ActionDialog : public QDialog {
  Q_OBJECT
 public:
  /// During a run, this cancels it and the dialog stays.
  void reject() override;
  /// It opens what is downloaded.
  void setLocalService(ServicePtr local) { m_local = std::move(local); }

 signals:
  void produced(const tdscope::ServicePtr& service, const tdscope::Opened& result);

 protected:
  ActionDialog(const Focus& focus, const QString& verb, bool takesStructure, QWidget* parent);

  /// For the options as they stand. Throws Error for one that cannot be read.
  [[nodiscard]] virtual AnyAction action() const = 0;
  /// False while an option has nothing to choose from yet.
  [[nodiscard]] virtual bool isReady() const { return true; }
  /// True if the action is a copy whose destination is on this machine, and its source on another.
  [[nodiscard]] virtual bool downloads() const { return false; }

  void optionsChanged();
  [[nodiscard]] const OpenDatasetPtr& dataset() const { return m_dataset; }
  [[nodiscard]] const ScopeEditor& scopeEditor() const { return *m_scope; }
  [[nodiscard]] QFormLayout& options() const { return *m_form; }

 private:
  void replan();
  void checkCasts(const AnyAction& move);
  void showPlan(Plan plan);
  void showProblem(const QString& message);
  void showWarnings(const Caveats& caveats);
  void showWhetherItRuns();
  [[nodiscard]] std::string command() const;
  void run();
  void setRunning(bool running);
  /// `service` holds its result.
  void showOutcome(const ServicePtr& service, ActionReport outcome);

  OpenDatasetPtr m_dataset;
  ServicePtr m_local;
  ScopeEditor* m_scope;
  QWidget* m_options;
  QFormLayout* m_form;
  PlanModel* m_model;
  Notice* m_summary;
  Notice* m_warnings;
  LossBox* m_losses;
  Notice* m_error;
  EquivalentsBox* m_equivalents;
  QProgressBar* m_progress;
  QPushButton* m_run;
  QPushButton* m_cancel;
  QStringList m_warningLines;
  std::optional<AnyAction> m_planned;
  Equivalents m_lines;
  bool m_hasPlan = false;  // one that is not refused, for the options as they stand
  QTimer m_settle{this};
  QTimer m_poll{this};
  LatestJob m_planning;
  LatestJob m_checking{Lane::Scan};
  LatestJob m_running{Lane::Action};
};

}  // namespace tdscope::ui
