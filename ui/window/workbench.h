#pragma once
#include <QWidget>

#include "ui/questions/question_panels.h"

class QMenu;

namespace tdscope::ui {

class IndexBar;
class PinBoard;
class TreePanel;

/// The page on which datasets are looked at: the main view with all panels around it, and the layouts that place them.
class Workbench final : public QWidget {
  Q_OBJECT
 public:
  Workbench(Workspace& workspace, Settings& settings, Arrangement& arrangement, const Follower& follower,
            QWidget* parent);

  [[nodiscard]] TreePanel& tree() const { return *m_tree; }
  [[nodiscard]] IndexBar& indexBar() const { return *m_indexBar; }
  [[nodiscard]] ViewArea& views() const { return *m_views; }
  [[nodiscard]] QuestionPanels& questions() const { return *m_questions; }

  void showTree();
  /// All the tabs at once.
  void toggleQuestions();
  /// The panel that has the keyboard's focus, or else the main view.
  void toggleMaximised();
  void toggleFloating();

  /// The tree at the left, the tabs below the view, and the pins at the right.
  void arrangeAsUsual();
  /// Pins the current dataset's cameras, reward and text around its action, beside its episodes. What was there before
  /// is kept as a layout.
  void arrangeForReview();
  /// These two keep their menus filled from then on.
  void servePanelsMenu(QMenu& menu);
  void serveLayoutsMenu(QMenu& menu);
  void rememberPlaces();

 signals:
  void declined(const QString& reason);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void restorePlaces();
  void placePanelsAsUsual();
  void placeForReview(const ReviewKeys& keys);
  void saveLayoutAs(const QString& name);

  Workspace& m_workspace;
  Settings& m_settings;
  Arrangement& m_arrangement;
  DockArea* m_docks;
  Panel* m_treePanel;
  TreePanel* m_tree;
  IndexBar* m_indexBar;
  ViewArea* m_views;
  PinBoard* m_pins;
  QuestionPanels* m_questions;
  bool m_wasShown = false;
  bool m_isInReview = false;
  LatestJob m_arranging;
};

}  // namespace tdscope::ui
