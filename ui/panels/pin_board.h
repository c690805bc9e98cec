#pragma once
#include <QObject>
#include <QSet>

#include <vector>

#include "ui/state/arrangement.h"
#include "ui/state/workspace.h"

namespace tdscope::ui {

class DockArea;
class Panel;
class PinnedPane;
class ViewArea;

/// Keeps a panel for each of the arrangement's pins.
class PinBoard final : public QObject {
  Q_OBJECT
 public:
  PinBoard(Workspace& workspace, Arrangement& arrangement, ViewArea& views, DockArea& docks);

  /// In the order of the pins.
  [[nodiscard]] QList<Panel*> panels() const;
  /// Gives the panels at the right equal heights and this width, or their usual one. A hidden panel cannot be sized, so
  /// each gets its share when it first shows.
  void shareRightSide(std::optional<int> width = std::nullopt);
  /// Sizes the panels that show now, and have no size of their own yet.
  void sizeNewcomers();

 signals:
  void declined(const QString& reason);

 private:
  void add(const Pin& pin);
  void remove(std::size_t place);
  void showThoseWithSubjects();

  Workspace& m_workspace;
  Arrangement& m_arrangement;
  ViewArea& m_views;
  DockArea& m_docks;
  std::vector<PinnedPane*> m_pinned;
  QSet<const Panel*> m_unsized;
  std::optional<int> m_width;
};

}  // namespace tdscope::ui
