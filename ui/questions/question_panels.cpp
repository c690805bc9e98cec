#include "ui/questions/question_panels.h"

#include <QTimer>

#include "ui/common/turning_box.h"
#include "ui/docks/dock_area.h"
#include "ui/episodes/episodes_page.h"
#include "ui/episodes/side_pages.h"
#include "ui/panels/row_bar.h"
#include "ui/panels/statistics_panel.h"
#include "ui/panels/storage_panel.h"
#include "ui/panels/view_area.h"
#include "ui/panels/view_pane.h"
#include "ui/questions/page_stack.h"
#include "ui/questions/question_page.h"

namespace tdscope::ui {
namespace {

QWidget* makeDetails(Workspace& workspace, QWidget* parent) {
  auto* details = new TurningBox(0, parent);
  for (QWidget* panel :
       std::initializer_list<QWidget*>{new StatisticsPanel(workspace, details), new StoragePanel(workspace, details)}) {
    panel->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);  // or they would shift with their text
    details->add(panel, 1);
  }
  return details;
}

}  // namespace

QuestionPanels::QuestionPanels(Workspace& workspace, Settings& settings, Arrangement& arrangement,
                               const Follower& follower, ViewArea& views, DockArea& docks)
    : QObject(&docks),
      m_workspace(workspace),
      m_arrangement(arrangement),
      m_views(views),
      m_docks(docks),
      m_books(workspace, settings),
      m_overlay(docks.makePanel("overlayPanel", tr("Episodes overlaid"))) {
  m_tabs << docks.makePanel("detailsPanel", tr("Details"));
  m_tabs.back()->setContent(makeDetails(workspace, m_tabs.back()));
  m_stacks << nullptr;
  addTab("problemsPanel", tr("Problems"), [this](int id) { return makeProblemsPage(m_workspace, id); });
  addTab("findPanel", tr("Find"), [this](int id) { return makeFindPage(m_workspace, id); });
  addTab("episodesPanel", tr("Episodes"), [this](int id) {
    auto* page = new EpisodesPage(m_workspace, id, m_books.of(id));
    connect(page, &EpisodesPage::overlayPanelWanted, this, &QuestionPanels::showOverlay);
    return page;
  });
  addTab("comparePanel", tr("Compare"), [this](int id) { return makeComparePage(m_workspace, id); });
  addTab(
      "seriesPanel", tr("Series"), [this](int id) { return makeSeriesPage(m_workspace, id); }, true);
  addTab("livePanel", tr("Live"),
         [this, &follower](int id) { return makeLivePage(m_workspace, id, m_books.of(id), follower); });
  m_overlay->setContent(new PageStack(
      workspace, [this](int id) { return makeOverlayPage(m_workspace, id, m_books.of(id)); }, m_overlay));

  connect(&docks, &QMainWindow::tabifiedDockWidgetActivated, this, [this](QDockWidget* panel) {
    QTimer::singleShot(0, this, &QuestionPanels::giveRoomBack);  // once the tabs have changed places
    PageStack* stack = m_stacks.value(m_tabs.indexOf(panel));
    if (DatasetPage* page = stack != nullptr ? stack->current() : nullptr) page->begin();
  });
  // The views connected first, so they show the new focus by now.
  connect(&workspace, &Workspace::focusChanged, this, [this] {
    if (m_onceFocused) std::exchange(m_onceFocused, {})();
  });
}

void QuestionPanels::addTab(const char* name, const QString& title, const std::function<DatasetPage*(int)>& make,
                            bool isShared) {
  Panel* panel = m_tabs.emplace_back(m_docks.makePanel(name, title));
  panel->setContent(m_stacks.emplace_back(new PageStack(
      m_workspace,
      [this, make, panel](int id) {
        DatasetPage* page = wired(make(id));
        connect(page, &DatasetPage::roomWanted, this, [this, panel] { makeRoomFor(panel); });
        return page;
      },
      panel, isShared)));
}

void QuestionPanels::makeRoomFor(Panel* panel) {
  const int wanted = m_docks.height() * 3 / 4;
  if (!panel->isInSight() || panel->isFloating() || m_docks.hasMaximised() || panel->height() >= wanted) return;
  if (std::exchange(m_enlarged, panel) == nullptr) m_heightBefore = panel->height();
  m_docks.resizeDocks({panel}, {wanted}, Qt::Vertical);
}

void QuestionPanels::giveRoomBack() {
  const auto inFront = std::ranges::find_if(m_tabs, &Panel::isInSight);
  if (m_enlarged == nullptr || m_enlarged->isInSight() || inFront == m_tabs.end()) return;
  if (m_docks.tabifiedDockWidgets(std::exchange(m_enlarged, nullptr)).contains(*inFront))
    m_docks.resizeDocks({*inFront}, {m_heightBefore}, Qt::Vertical);
}

DatasetPage* QuestionPanels::wired(DatasetPage* page) {
  connect(page, &DatasetPage::viewWanted, &m_arrangement, &Arrangement::chooseView);
  connect(page, &DatasetPage::playWanted, this, [this] { m_onceFocused = [this] { m_views.rowBar().play(); }; });
  connect(page, &DatasetPage::overlayWanted, this, [this](const NodeRef& node) {
    m_onceFocused = [this, node] {
      if (View* view = m_views.mainPane().view()) view->addKey(node);
    };
  });
  connect(page, &DatasetPage::pointingWanted, this, [this](const FoundValue& value) {
    m_onceFocused = [this, value] {
      if (View* view = m_views.mainPane().view()) view->pointAt(value);
    };
  });
  return page;
}

void QuestionPanels::turnTo(Question question) {
  Panel* panel = m_tabs[static_cast<int>(question)];
  if (panel->isHidden()) m_docks.endMaximised();
  panel->bringForward();
  m_docks.settle();
  giveRoomBack();
  PageStack* stack = m_stacks[static_cast<int>(question)];
  if (DatasetPage* page = stack != nullptr ? stack->current() : nullptr) page->begin();
}

EpisodesPage* QuestionPanels::episodes() const {
  return static_cast<EpisodesPage*>(m_stacks[static_cast<int>(Question::Episodes)]->current());
}

void QuestionPanels::showOverlay() {
  if (m_overlay->isInSight()) return;
  m_docks.endMaximised();
  m_overlay->bringForward();
  if (m_overlay->isFloating()) return;
  m_docks.settle();
  m_docks.resizeDocks({m_overlay}, {std::max(m_overlay->width(), m_docks.width() * 3 / 10)}, Qt::Horizontal);
  m_docks.settle();
  // Among pins it would be a sliver, and squeeze them too.
  if (m_overlay->height() > m_docks.height() * 2 / 3) return;
  m_overlay->setFloating(true);
  const QSize size(m_docks.width() * 6 / 10, m_docks.height() * 55 / 100);
  m_overlay->setGeometry({m_docks.mapToGlobal(QPoint(m_docks.width() - size.width(), 0)), size});
}

}  // namespace tdscope::ui
