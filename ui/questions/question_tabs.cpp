#include "ui/questions/question_tabs.h"

#include <QHBoxLayout>
#include <QTabBar>

#include "ui/panels/row_bar.h"
#include "ui/panels/statistics_panel.h"
#include "ui/panels/storage_panel.h"
#include "ui/panels/view_area.h"
#include "ui/panels/view_pane.h"
#include "ui/questions/question_page.h"

namespace tdscope::ui {

QuestionTabs::QuestionTabs(Workspace& workspace, Arrangement& arrangement, ViewArea& views, QWidget* parent)
    : QTabWidget(parent) {
  setObjectName("questions");
  setDocumentMode(true);
  tabBar()->setAccessibleName(tr("Details and questions"));
  addDetails(workspace);
  for (const auto& [page, title] : {std::pair{makeProblemsPage(workspace), tr("Problems")},
                                    {makeFindPage(workspace), tr("Find")},
                                    {makeEpisodesPage(workspace), tr("Episodes")},
                                    {makeComparePage(workspace), tr("Compare")}}) {
    addTab(page, title);
    connect(page, &QuestionPage::viewWanted, &arrangement, &Arrangement::chooseView);
    connect(page, &QuestionPage::playWanted, this,
            [this, &views] { m_onceFocused = [&views] { views.rowBar().play(); }; });
    connect(page, &QuestionPage::overlayWanted, this, [this, &views](const NodeRef& node) {
      m_onceFocused = [&views, node] {
        if (View* view = views.mainPane().view()) view->addKey(node);
      };
    });
  }
  connect(this, &QTabWidget::currentChanged, this, &QuestionTabs::beginPage);
  // The views connected first, so they show the new focus by now.
  connect(&workspace, &Workspace::focusChanged, this, [this] {
    if (m_onceFocused) std::exchange(m_onceFocused, {})();
  });
}

void QuestionTabs::addDetails(Workspace& workspace) {
  auto* details = new QWidget(this);
  auto* panels = new QHBoxLayout(details);
  panels->setContentsMargins(0, 4, 0, 0);
  for (const auto& [panel, share] : {std::pair<QWidget*, int>{new StatisticsPanel(workspace, details), 2},
                                     {new StoragePanel(workspace, details), 3}}) {
    panel->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);  // or they would shift with their text
    panels->addWidget(panel, share);
  }
  addTab(details, tr("Details"));
}

void QuestionTabs::turnTo(Question question) {
  const int tab = static_cast<int>(question);
  if (currentIndex() == tab) {
    beginPage();
  } else {
    setCurrentIndex(tab);
  }
}

void QuestionTabs::beginPage() {
  auto* page = qobject_cast<QuestionPage*>(currentWidget());
  setMinimumHeight(page != nullptr ? 15 * fontMetrics().height() : 0);
  if (page != nullptr) page->begin();
}

}  // namespace tdscope::ui
