#pragma once
#include <QTimer>
#include <QWidget>

#include <map>

#include "ui/views/view.h"

class QLabel;
class QPushButton;
class QStackedWidget;

namespace tdscope::ui {

/// One view at a time, with its remark, a tag while it is reading or partial, and its failure if it has one. Views are
/// made when first needed. Actions added to the pane join the view's context menu.
class ViewPane final : public QWidget {
  Q_OBJECT
 public:
  ViewPane(Workspace& workspace, QWidget* parent);

  void present(const Focus& focus, const ViewKind& kind, const QVariantMap& options);
  /// Lets go of the dataset, and shows `message` in place of a view.
  void showMessage(const QString& message);
  void setOptionsShown(bool shown);

  /// Null while there is none.
  [[nodiscard]] View* view() const { return m_view; }
  [[nodiscard]] const ViewKind* kind() const { return m_kind; }
  [[nodiscard]] const Focus& focus() const { return m_focus; }
  /// Null unless a view is showing that uses the cursor over more than one row.
  [[nodiscard]] const RowAxis* cursorAxis() const;

 signals:
  void optionsChanged(const QVariantMap& options);
  void cursorUseChanged();
  void reloadRequested();
  /// A key was dropped on a view that cannot draw it.
  void keyDeclined(const tdscope::ui::NodeRef& node);

 protected:
  void resizeEvent(QResizeEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;
  void contextMenuEvent(QContextMenuEvent* event) override;

 private:
  [[nodiscard]] QWidget* makeMessagePage();
  [[nodiscard]] View* viewOf(const ViewKind& kind);
  void showFailure(const JobFailure& failure);
  void showProgress();

  Workspace& m_workspace;
  QStackedWidget* m_stack;
  QLabel* m_remark;
  QLabel* m_tag;
  ExportButton* m_takeAway;
  QWidget* m_takeAwayButton;
  QLabel* m_message = nullptr;
  QPushButton* m_retry = nullptr;
  bool m_retryReloads = false;
  bool m_optionsShown = true;
  QTimer m_tagDelay{this};
  std::map<const ViewKind*, View*> m_views;
  View* m_view = nullptr;
  const ViewKind* m_kind = nullptr;
  Focus m_focus;
};

}  // namespace tdscope::ui
