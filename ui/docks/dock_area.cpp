#include "ui/docks/dock_area.h"

#include <QApplication>
#include <QHideEvent>
#include <QLayout>
#include <QTabBar>

namespace tdscope::ui {
namespace {

constexpr int kPlacesVersion = 1;

}  // namespace

DockArea::DockArea(QWidget* parent) : QMainWindow(parent, Qt::Widget) {
  setWindowFlags(Qt::Widget);
  setObjectName("dockArea");
  setDockOptions(AllowNestedDocks | AllowTabbedDocks);
  setDocumentMode(true);
  setContextMenuPolicy(Qt::PreventContextMenu);
  setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
  // The sides run the whole height, so that pins get as much of it as the tree.
  for (const Qt::Corner corner : {Qt::TopLeftCorner, Qt::BottomLeftCorner}) setCorner(corner, Qt::LeftDockWidgetArea);
  setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
}

Panel* DockArea::makePanel(const QString& name, const QString& title) {
  auto* panel = new Panel(name, title, this);
  connect(panel, &Panel::maximiseToggled, this, [this, panel] { toggleMaximised(panel); });
  connect(panel, &Panel::closedByUser, this, [this, panel] {
    if (!hasMaximised()) return;
    endMaximised();
    panel->hide();
  });
  return panel;
}

void DockArea::spread(Qt::DockWidgetArea area, const QList<Panel*>& panels) {
  const bool isSide = area == Qt::LeftDockWidgetArea || area == Qt::RightDockWidgetArea;
  for (Panel* panel : panels) {
    panel->setFloating(false);
    addDockWidget(area, panel, isSide ? Qt::Vertical : Qt::Horizontal);
  }
}

void DockArea::stack(const QList<Panel*>& panels) {
  for (qsizetype i = 1; i < panels.size(); ++i) {
    panels[i]->setFloating(false);
    removeDockWidget(panels[i]);  // newer Qt leaves a panel that is a tab already where it is
    tabifyDockWidget(panels[i - 1], panels[i]);
  }
}

void DockArea::settle() {
  layout()->invalidate();
  layout()->activate();
  for (QTabBar* tabs : findChildren<QTabBar*>(Qt::FindDirectChildrenOnly)) {
    tabs->setAccessibleName(tr("Panels"));
    tabs->setElideMode(Qt::ElideNone);
    tabs->setUsesScrollButtons(true);
    if (tabs->count() == 0) tabs->hide();  // Qt leaves a spare one showing, as a stray line
  }
}

void DockArea::toggleMaximised(Panel* panel) {
  if (panel != nullptr && panel->isFloating()) {
    panel->showMaximised(!panel->isMaximized());
    return panel->setWindowState(panel->windowState() ^ Qt::WindowMaximized);
  }
  if (hasMaximised()) return endMaximised();
  m_beforeMaximising = places();
  for (Panel* other : panels()) {
    if (other != panel && !other->isFloating()) other->hide();
  }
  centralWidget()->setVisible(panel == nullptr);
  if (panel != nullptr) panel->showMaximised(true);
  emit maximisedChanged(panel != nullptr);
}

Panel* DockArea::focusedPanel() const {
  for (Panel* panel : panels()) {
    if (panel->isAncestorOf(QApplication::focusWidget())) return panel;
  }
  return nullptr;
}

void DockArea::endMaximised() {
  if (hasMaximised()) restorePlaces(QByteArray(m_beforeMaximising));
}

QByteArray DockArea::places() const { return hasMaximised() ? m_beforeMaximising : saveState(kPlacesVersion); }

bool DockArea::restorePlaces(const QByteArray& places) {
  if (!std::exchange(m_beforeMaximising, {}).isEmpty()) {
    centralWidget()->show();
    for (Panel* panel : panels()) panel->showMaximised(false);
    emit maximisedChanged(false);
  }
  if (!restoreState(places, kPlacesVersion)) return false;
  emit placesRestored();
  settle();
  return true;
}

void DockArea::showEvent(QShowEvent* event) {
  for (const QPointer<Panel>& panel : std::exchange(m_floatingWhileHidden, {})) {
    if (panel) panel->show();
  }
  QMainWindow::showEvent(event);
}

void DockArea::hideEvent(QHideEvent* event) {
  for (Panel* panel : event->spontaneous() ? QList<Panel*>() : panels()) {
    if (!panel->isFloating() || panel->isHidden()) continue;
    m_floatingWhileHidden << panel;
    panel->hide();
  }
  QMainWindow::hideEvent(event);
}

}  // namespace tdscope::ui
