#pragma once
#include <QWidget>

#include <vector>

#include "ui/state/arrangement.h"
#include "ui/state/workspace.h"

class QSplitter;
class QTabBar;
class QToolButton;

namespace tdscope::ui {

class PinnedPane;
class RowBar;
class ViewPane;

/// The tabs, the view of the focus, the pinned views beside it, and the row bar that moves them all.
class ViewArea final : public QWidget {
  Q_OBJECT
 public:
  ViewArea(Workspace& workspace, Arrangement& arrangement, QWidget* parent);

  [[nodiscard]] ViewPane& mainPane() const { return *m_main; }
  [[nodiscard]] RowBar& rowBar() const { return *m_rowBar; }
  [[nodiscard]] QSplitter& splitter() const { return *m_splitter; }
  /// Makes the button beside the tabs trigger `pin`.
  void setPinAction(QAction* pin);
  void pinMainView();

 signals:
  void reloadRequested();
  void declined(const QString& reason);

 private:
  void addTabs();
  void showFocus();
  void addPinnedPane(const Pin& pin);
  void watchPane(ViewPane& pane);
  void showPins();
  void showRowBar();

  Workspace& m_workspace;
  Arrangement& m_arrangement;
  QTabBar* m_tabs;
  QToolButton* m_pin;
  ViewPane* m_main;
  QSplitter* m_splitter;
  QSplitter* m_pinColumn;
  RowBar* m_rowBar;
  std::vector<PinnedPane*> m_pinned;
};

}  // namespace tdscope::ui
