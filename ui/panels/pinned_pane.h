#pragma once
#include <QWidget>

#include "ui/state/arrangement.h"
#include "ui/state/workspace.h"

class QLabel;
class QToolButton;

namespace tdscope::ui {

class ViewPane;

/// One pinned view under its title. It hides while the selected dataset lacks its key.
class PinnedPane final : public QWidget {
  Q_OBJECT
 public:
  PinnedPane(Workspace& workspace, Pin pin, QWidget* parent);

  [[nodiscard]] ViewPane& pane() const { return *m_pane; }

 signals:
  void pinChanged(const tdscope::ui::Pin& pin);
  void unpinned();
  void visibilityChanged();
  void declined(const QString& reason);

 private:
  [[nodiscard]] OpenDatasetPtr wantedDataset() const;
  void follow();

  Workspace& m_workspace;
  Pin m_pin;
  QLabel* m_title;
  QToolButton* m_hold;
  ViewPane* m_pane;
  std::weak_ptr<const OpenDataset> m_dataset;  // what the pane shows, or is about to
  Selection m_selection;
  LatestJob m_describing;
};

}  // namespace tdscope::ui
