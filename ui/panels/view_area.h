#pragma once
#include <QWidget>

#include <vector>

#include "ui/views/view.h"

class QHBoxLayout;
class QLabel;
class QPushButton;
class QStackedWidget;
class QTabBar;

namespace tdscope::ui {

class RowBar;

/// The tabs, and the one view that is showing. Views are made when first needed.
class ViewArea final : public QWidget {
  Q_OBJECT
 public:
  ViewArea(Workspace& workspace, QWidget* parent);

  /// Null while nothing is selected.
  [[nodiscard]] View* currentView() const { return m_current; }

 signals:
  void reloadRequested();

 private:
  [[nodiscard]] QWidget* makeFailurePage();
  [[nodiscard]] View* viewAt(std::size_t place);
  void showFocus();
  void showFailure(const JobFailure& failure);
  void showRowBar();

  Workspace& m_workspace;
  QTabBar* m_tabs;
  QHBoxLayout* m_tabRow;
  QStackedWidget* m_stack;
  QLabel* m_remark;
  RowBar* m_rowBar;
  QLabel* m_failure = nullptr;
  QPushButton* m_reload = nullptr;
  std::vector<View*> m_views;
  View* m_current = nullptr;
};

}  // namespace tdscope::ui
