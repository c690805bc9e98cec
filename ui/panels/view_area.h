#pragma once
#include <QWidget>

#include <vector>

#include "ui/state/arrangement.h"
#include "ui/state/workspace.h"

class QTabBar;
class QToolButton;

namespace tdscope::ui {

class RowBar;
class ViewPane;
struct ViewKind;

/// The tabs, the view of the focus, and the row bar that moves it and the pinned views.
class ViewArea final : public QWidget {
  Q_OBJECT
 public:
  ViewArea(Workspace& workspace, Arrangement& arrangement, QWidget* parent);

  [[nodiscard]] ViewPane& mainPane() const { return *m_main; }
  [[nodiscard]] RowBar& rowBar() const { return *m_rowBar; }
  /// Makes the button beside the tabs trigger `pin`.
  void setPinAction(QAction* pin);
  void pinMainView();
  /// For a pinned view, which the row bar then serves too.
  void addPane(ViewPane& pane);
  void removePane(ViewPane& pane);
  /// Puts the row bar back, after it was moved elsewhere.
  void reclaimRowBar();

 signals:
  void reloadRequested();

 private:
  void addTabs();
  void showFocus();
  void showRowBar();

  Workspace& m_workspace;
  Arrangement& m_arrangement;
  QTabBar* m_tabs;
  std::vector<const ViewKind*> m_offered;  // one for each tab
  QToolButton* m_pin;
  ViewPane* m_main;
  RowBar* m_rowBar;
  std::vector<ViewPane*> m_panes;  // the main one first
};

}  // namespace tdscope::ui
