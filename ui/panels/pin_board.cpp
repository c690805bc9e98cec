#include "ui/panels/pin_board.h"

#include <QLayout>

#include "ui/common/qt_text.h"
#include "ui/docks/dock_area.h"
#include "ui/panels/pinned_pane.h"
#include "ui/panels/view_area.h"

namespace tdscope::ui {

PinBoard::PinBoard(Workspace& workspace, Arrangement& arrangement, ViewArea& views, DockArea& docks)
    : QObject(&docks), m_workspace(workspace), m_arrangement(arrangement), m_views(views), m_docks(docks) {
  connect(&arrangement, &Arrangement::pinAdded, this, [this] {
    m_docks.endMaximised();
    add(m_arrangement.pins().back());
    m_unsized << &m_pinned.back()->panel();
    sizeNewcomers();
  });
  connect(&arrangement, &Arrangement::pinRemoved, this, &PinBoard::remove);
  connect(&docks, &DockArea::placesRestored, this, &PinBoard::showThoseWithSubjects);
  for (const Pin& pin : arrangement.pins()) add(pin);
}

QList<Panel*> PinBoard::panels() const {
  QList<Panel*> all;
  for (const PinnedPane* pane : m_pinned) all << &pane->panel();
  return all;
}

void PinBoard::add(const Pin& pin) {
  QString name = "pin of " + keyText(pin.key);
  while (std::ranges::count(panels(), name, &QObject::objectName) > 0) name += '+';
  Panel* panel = m_docks.makePanel(name, keyText(pin.key));
  panel->hide();
  m_docks.spread(Qt::RightDockWidgetArea, {panel});
  PinnedPane* pane = m_pinned.emplace_back(new PinnedPane(m_workspace, pin, *panel));
  const auto place = [this, pane] {
    return static_cast<std::size_t>(std::ranges::find(m_pinned, pane) - m_pinned.begin());
  };
  connect(pane, &PinnedPane::pinChanged, this,
          [this, place](const Pin& now) { m_arrangement.updatePin(place(), now); });
  connect(panel, &Panel::closedByUser, this, [this, place] { m_arrangement.removePin(place()); });
  connect(pane, &PinnedPane::subjectChanged, this, [this, pane] {
    // Each episode and each live refresh is a new subject, and laying out all docks again is needless for those.
    if (pane->panel().isHidden() == pane->hasSubject()) return showThoseWithSubjects();
    sizeNewcomers();
  });
  connect(pane, &PinnedPane::declined, this, &PinBoard::declined);
  m_views.addPane(pane->pane());
  showThoseWithSubjects();
}

void PinBoard::remove(std::size_t place) {
  PinnedPane* pane = m_pinned[place];
  m_docks.endMaximised();
  std::erase(m_pinned, pane);
  Panel& panel = pane->panel();
  m_unsized.remove(&panel);
  for (QObject* part : std::initializer_list<QObject*>{pane, &panel}) part->disconnect(this);
  m_workspace.disconnect(pane);
  m_views.removePane(pane->pane());
  m_docks.removeDockWidget(&panel);
  panel.setObjectName({});  // a layout that is restored before it is gone must not find it
  panel.deleteLater();
}

void PinBoard::showThoseWithSubjects() {
  // All in one go, or the first to show would take the room of the others.
  m_docks.layout()->setEnabled(false);
  for (const PinnedPane* pane : m_pinned) {
    if (!pane->hasSubject() || !m_docks.hasMaximised()) pane->panel().setVisible(pane->hasSubject());
  }
  m_docks.layout()->setEnabled(true);
  m_docks.settle();
  sizeNewcomers();
}

void PinBoard::shareRightSide(std::optional<int> width) {
  m_width = width;
  for (const Panel* panel : panels()) m_unsized << panel;
  sizeNewcomers();
}

void PinBoard::sizeNewcomers() {
  QList<QDockWidget*> side;
  qsizetype newcomers = 0;
  for (Panel* panel : panels()) {
    if (!panel->isVisible()) continue;
    const bool isNew = m_unsized.remove(panel);
    if (panel->isFloating() || m_docks.dockWidgetArea(panel) != Qt::RightDockWidgetArea) continue;
    side << panel;
    if (isNew) ++newcomers;
  }
  if (newcomers == 0) return;
  // One pin leaves the whole width to the tabs below, and more need the whole height.
  m_docks.setCorner(Qt::BottomRightCorner, side.size() == 1 ? Qt::BottomDockWidgetArea : Qt::RightDockWidgetArea);
  m_docks.settle();
  m_docks.resizeDocks(side, QList<int>(side.size(), m_docks.height() / static_cast<int>(side.size())), Qt::Vertical);
  if (newcomers == side.size())
    m_docks.resizeDocks({side.front()}, {m_width.value_or(m_docks.width() / 4)}, Qt::Horizontal);
}

}  // namespace tdscope::ui
