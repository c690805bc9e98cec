#pragma once
#include <QMainWindow>

#include "ui/remote/reconnector.h"
#include "ui/state/arrangement.h"
#include "ui/state/follower.h"
#include "ui/state/history.h"
#include "ui/state/opener.h"

class QStackedWidget;

namespace tdscope::ui {

class ActionDialog;
class BenchmarkPanel;
class Notice;
class WindowActions;
class Workbench;

/// Puts the parts side by side and wires them together.
class MainWindow final : public QMainWindow {
  Q_OBJECT
 public:
  /// `settings` must outlive the window. One that is not attended shows no prompt of a login.
  explicit MainWindow(Settings& settings, const ServicePtr& service = connectTo(), bool isAttended = true);
  ~MainWindow() override;

  [[nodiscard]] Workspace& workspace() { return m_workspace; }
  [[nodiscard]] Logins& logins() { return m_logins; }
  [[nodiscard]] Opener& opener() { return m_opener; }
  [[nodiscard]] Arrangement& arrangement() { return m_arrangement; }
  BenchmarkPanel& showBenchmarks();
  void showProblem(const QString& message);
  /// Resizes it for a notebook's cell, which is often narrow, and where each change of a pixel costs traffic.
  void fitIntoCell(QSize cell);

 protected:
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;
  void closeEvent(QCloseEvent* event) override;
  bool focusNextPrevChild(bool next) override;

 private:
  [[nodiscard]] QWidget* makePages();
  void showPage();
  void offerReadAs(const UnknownFile& file);
  void wireActions();
  void wireNavigation();
  void wireQuestions();
  void wireEpisodes();
  void wireRemote();
  void reload();
  void restoreSize();
  void showDialog(ActionDialog* dialog);

  Settings& m_settings;
  Workspace m_workspace;
  Logins m_logins;
  Reconnector m_reconnector;
  Opener m_opener;
  Arrangement m_arrangement;
  History m_history;
  Follower m_follower;
  WindowActions* m_actions;
  Notice* m_banner;
  Workbench* m_workbench;
  QStackedWidget* m_pages;
  QString m_nanNotice;
  bool m_isInNarrowCell = false;
  BenchmarkPanel* m_benchmarks = nullptr;  // made when first shown
};

}  // namespace tdscope::ui
