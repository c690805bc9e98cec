#pragma once
#include <QWidget>

#include "ui/state/arrangement.h"
#include "ui/state/workspace.h"

class QToolButton;

namespace tdscope::ui {

class Panel;
class ViewPane;

/// One pinned view, in a panel of its own. It follows the selected dataset, and the episode that is being watched.
class PinnedPane final : public QWidget {
  Q_OBJECT
 public:
  PinnedPane(Workspace& workspace, Pin pin, Panel& panel);

  [[nodiscard]] ViewPane& pane() const { return *m_pane; }
  [[nodiscard]] Panel& panel() const { return m_panel; }
  /// False while the selected dataset lacks its key.
  [[nodiscard]] bool hasSubject() const { return wantedDataset() != nullptr; }

 signals:
  void pinChanged(const tdscope::ui::Pin& pin);
  void subjectChanged();
  void declined(const QString& reason);

 private:
  [[nodiscard]] OpenDatasetPtr wantedDataset() const;
  [[nodiscard]] Selection wantedSelection(const OpenDataset& dataset) const;
  void follow();

  Workspace& m_workspace;
  Pin m_pin;
  Panel& m_panel;
  QToolButton* m_hold;
  ViewPane* m_pane;
  std::weak_ptr<const OpenDataset> m_dataset;  // what the pane shows, or is about to
  Selection m_selection;
  LatestJob m_describing;
};

}  // namespace tdscope::ui
