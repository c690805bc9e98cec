#pragma once
#include <QWidget>

#include "ui/state/workspace.h"

class QLabel;
class QLineEdit;

namespace tdscope::ui {

class DatasetTreeModel;
class KeyTreeView;

/// The key filter and the tree. Actions added to it make the tree's context menu.
class TreePanel final : public QWidget {
  Q_OBJECT
 public:
  TreePanel(Workspace& workspace, QWidget* parent);

  void focusFilter();
  /// Puts a widget below the tree.
  void addFoot(QWidget* foot);

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  void filter(const QString& text);
  void unfold(int place);
  void showSelection();
  void fitColumns();
  void shareWidth();

  Workspace& m_workspace;
  DatasetTreeModel* m_model;
  QLineEdit* m_filter;
  KeyTreeView* m_tree;
  QLabel* m_noMatch;
  QList<int> m_wantedWidths;        // of each column
  bool m_followsWorkspace = false;  // the tree is moving for a reason other than the user
};

}  // namespace tdscope::ui
