#include "ui/window/workbench.h"

#include <QDataStream>
#include <QInputDialog>
#include <QMenu>
#include <QVBoxLayout>

#include "ui/docks/dock_area.h"
#include "ui/docks/saved_layouts.h"
#include "ui/episodes/episodes_page.h"
#include "ui/panels/index_bar.h"
#include "ui/panels/pin_board.h"
#include "ui/panels/row_bar.h"
#include "ui/panels/view_area.h"
#include "ui/tree/tree_panel.h"

namespace tdscope::ui {
namespace {

constexpr const char* kPlacesSetting = "panels";

/// The sizes in a splitter's saved state. Settings of version 1 have the widths of the tree and of the pins so.
QList<int> sizesOfSplitter(const QVariant& state) {
  QDataStream stream(state.toByteArray());
  stream.setVersion(QDataStream::Qt_5_0);
  qint32 marker = 0;
  qint32 version = 0;
  quint32 count = 0;
  QList<int> sizes(2);
  stream >> marker >> version >> count >> sizes[0] >> sizes[1];
  return stream.status() == QDataStream::Ok && count == 2 ? sizes : QList<int>();
}

}  // namespace

Workbench::Workbench(Workspace& workspace, Settings& settings, Arrangement& arrangement, const Follower& follower,
                     QWidget* parent)
    : QWidget(parent),
      m_workspace(workspace),
      m_settings(settings),
      m_arrangement(arrangement),
      m_docks(new DockArea(this)),
      m_treePanel(m_docks->makePanel("treePanel", tr("Datasets"))),
      m_tree(new TreePanel(workspace, m_treePanel)),
      m_indexBar(new IndexBar(workspace, m_docks)),
      m_views(new ViewArea(workspace, arrangement, m_docks)),
      m_pins(new PinBoard(workspace, arrangement, *m_views, *m_docks)),
      m_questions(new QuestionPanels(workspace, settings, arrangement, follower, *m_views, *m_docks)) {
  m_treePanel->setContent(m_tree);
  auto* centre = new QWidget(m_docks);
  auto* column = new QVBoxLayout(centre);
  column->setContentsMargins(2, 4, 6, 0);
  column->setSpacing(4);
  column->addWidget(m_indexBar);
  column->addWidget(m_views, 1);
  m_docks->setCentralWidget(centre);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(2, 0, 2, 0);
  layout->setSpacing(0);
  layout->addWidget(m_docks, 1);
  placePanelsAsUsual();

  connect(m_pins, &PinBoard::declined, this, &Workbench::declined);
  connect(m_docks, &DockArea::maximisedChanged, this, [this, layout](bool hidesMainView) {
    if (hidesMainView) {
      layout->addWidget(&m_views->rowBar());
    } else {
      m_views->reclaimRowBar();
    }
  });
}

void Workbench::showEvent(QShowEvent* event) {
  // Only now is there a size to share out.
  if (!std::exchange(m_wasShown, true)) restorePlaces();
  QWidget::showEvent(event);
}

void Workbench::restorePlaces() {
  layout()->activate();
  placePanelsAsUsual();
  if (m_docks->restorePlaces(m_settings.value(kPlacesSetting).toByteArray())) return;
  if (const QList<int> sizes = sizesOfSplitter(m_settings.value("splitter")); !sizes.isEmpty())
    m_docks->resizeDocks({m_treePanel}, {sizes[0]}, Qt::Horizontal);
  const QList<int> besidePins = sizesOfSplitter(m_settings.value("pinSplitter"));
  m_pins->shareRightSide(besidePins.value(1) > 0 ? std::optional(besidePins[1]) : std::nullopt);
  if (!m_settings.value("details", true).toBool()) toggleQuestions();
}

void Workbench::rememberPlaces() {
  if (m_wasShown) m_settings.setValue(kPlacesSetting, m_docks->places());
}

void Workbench::showTree() {
  if (m_treePanel->isInSight()) return;
  m_docks->endMaximised();
  m_treePanel->bringForward();
  m_docks->settle();
}

void Workbench::toggleQuestions() {
  m_docks->endMaximised();
  const QList<Panel*>& tabs = m_questions->tabs();
  const bool shows = std::ranges::all_of(tabs, &QWidget::isHidden);
  for (Panel* panel : tabs) panel->setVisible(shows);
  if (shows) m_questions->turnTo(Question::Details);
}

void Workbench::toggleMaximised() { m_docks->toggleMaximised(m_docks->focusedPanel()); }

void Workbench::toggleFloating() {
  if (Panel* panel = m_docks->focusedPanel()) panel->toggleFloating();
}

void Workbench::arrangeAsUsual() {
  placePanelsAsUsual();
  m_pins->shareRightSide();
}

void Workbench::placePanelsAsUsual() {
  m_docks->endMaximised();
  m_isInReview = false;
  const QList<Panel*>& tabs = m_questions->tabs();
  m_docks->spread(Qt::LeftDockWidgetArea, {m_treePanel});
  m_docks->spread(Qt::BottomDockWidgetArea, {tabs.front()});
  m_docks->stack(tabs);
  m_docks->spread(Qt::RightDockWidgetArea, m_pins->panels() << &m_questions->overlay());
  m_questions->overlay().hide();
  for (Panel* panel : tabs + QList{m_treePanel}) panel->show();
  m_docks->settle();
  tabs.front()->raise();
  const int line = fontMetrics().height();
  const int treeWidth = width() >= 1360 ? 480 : width() * 27 / 100;
  m_docks->resizeDocks({m_treePanel}, {treeWidth}, Qt::Horizontal);
  m_docks->resizeDocks({tabs.front()}, {std::clamp(height() * 38 / 100, 11 * line, 18 * line)}, Qt::Vertical);
}

void Workbench::arrangeForReview() {
  if (m_workspace.current() < 0) return;
  m_arranging.ask(
      tr("Arranging"), m_workspace.dataset(m_workspace.current()), ReviewKeysRequest{},
      [this, id = m_workspace.idOf(m_workspace.current())](const ReviewKeys& keys) {
        if (m_workspace.current() >= 0 && m_workspace.placeOf(id) == m_workspace.current()) placeForReview(keys);
      },
      [this](const JobFailure& failure) { emit declined(sentence(failure.message)); });
}

void Workbench::placeForReview(const ReviewKeys& keys) {
  m_docks->endMaximised();
  if (!std::exchange(m_isInReview, true)) saveLayoutAs(tr("Before the review"));
  const Key main = keys.action.empty() ? keys.reward : keys.action;
  std::vector<Pin> pins;
  for (const Key& camera : keys.cameras) pins.push_back({.key = camera, .view = "image"});
  if (!keys.text.empty()) pins.push_back({.key = keys.text, .view = "text"});
  if (!keys.reward.empty() && keys.reward != main) pins.push_back({.key = keys.reward, .view = "line"});
  m_arrangement.setPins(pins);
  if (!main.empty()) m_arrangement.chooseView(main, "line");
  m_workspace.select(m_workspace.current(), main);

  const QList<Panel*>& tabs = m_questions->tabs();
  const QList<Panel*> cameras = m_pins->panels().first(std::ssize(keys.cameras));
  const QList<Panel*> others = m_pins->panels().mid(cameras.size());
  m_docks->spread(Qt::LeftDockWidgetArea, {m_treePanel, tabs.front()});
  m_docks->stack(tabs);
  m_docks->spread(Qt::TopDockWidgetArea, cameras);
  for (Panel* panel : tabs + QList{m_treePanel}) panel->show();
  m_questions->turnTo(Question::Episodes);

  const int line = fontMetrics().height();
  const int left = std::max(width() * 34 / 100, 27 * line);
  m_docks->resizeDocks({m_treePanel}, {left}, Qt::Horizontal);
  m_docks->resizeDocks({m_treePanel, tabs[static_cast<int>(Question::Episodes)]},
                       {height() * 3 / 10, height() * 7 / 10}, Qt::Vertical);
  if (!cameras.isEmpty()) {
    m_docks->resizeDocks({cameras.front()}, {height() * 42 / 100}, Qt::Vertical);
    m_docks->resizeDocks({cameras.begin(), cameras.end()},
                         QList<int>(cameras.size(), (width() - left) / static_cast<int>(cameras.size())),
                         Qt::Horizontal);
  }
  if (!others.isEmpty()) m_docks->resizeDocks({others.front()}, {(width() - left) * 36 / 100}, Qt::Horizontal);
  if (others.size() == 2)
    m_docks->resizeDocks({others[0], others[1]}, {5 * line, height() * (cameras.isEmpty() ? 100 : 58) / 100 - 5 * line},
                         Qt::Vertical);
  if (EpisodesPage* page = m_questions->episodes()) page->beginReview();
}

void Workbench::saveLayoutAs(const QString& name) {
  saveLayout(m_settings, {name, m_docks->places(), m_arrangement.savedPins()});
}

void Workbench::servePanelsMenu(QMenu& menu) {
  connect(&menu, &QMenu::aboutToShow, m_docks, &DockArea::endMaximised);
  for (Panel* panel : QList{m_treePanel} + m_questions->tabs() + QList{&m_questions->overlay()}) {
    QAction* action = menu.addAction(panel->windowTitle(), this, [panel](bool shows) {
      if (shows) {
        panel->bringForward();
      } else {
        panel->hide();
      }
    });
    action->setCheckable(true);
    connect(&menu, &QMenu::aboutToShow, action, [action, panel] { action->setChecked(!panel->isHidden()); });
  }
}

void Workbench::serveLayoutsMenu(QMenu& menu) {
  connect(&menu, &QMenu::aboutToShow, this, [this, &menu] {
    qDeleteAll(menu.findChildren<QMenu*>());
    menu.clear();
    menu.addAction(tr("&Usual"), this, &Workbench::arrangeAsUsual);
    const QList<SavedLayout> layouts = savedLayouts(m_settings);
    for (const SavedLayout& saved : layouts) {
      menu.addAction(withLiteralAmpersands(saved.name), this, [this, saved] {
        m_isInReview = false;
        m_arrangement.setPins(Arrangement::pinsFrom(saved.pins));
        if (!m_docks->restorePlaces(saved.places)) arrangeAsUsual();
      });
    }
    menu.addSeparator();
    menu.addAction(tr("&Save this layout as…"), this, [this] {
      auto* dialog = new QInputDialog(this);
      dialog->setObjectName("layoutName");
      dialog->setAttribute(Qt::WA_DeleteOnClose);
      dialog->setWindowTitle(tr("Save this layout"));
      dialog->setLabelText(tr("A name for these panels and pins:"));
      connect(dialog, &QInputDialog::textValueSelected, this, [this](const QString& name) {
        if (!name.trimmed().isEmpty()) saveLayoutAs(name.trimmed());
      });
      dialog->open();
    });
    QMenu* deletes = menu.addMenu(tr("&Delete"));
    deletes->setEnabled(!layouts.isEmpty());
    for (const SavedLayout& saved : layouts)
      deletes->addAction(withLiteralAmpersands(saved.name), this,
                         [this, name = saved.name] { deleteLayout(m_settings, name); });
  });
}

}  // namespace tdscope::ui
