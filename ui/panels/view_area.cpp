#include "ui/panels/view_area.h"

#include <QShortcut>
#include <QTabBar>
#include <QToolButton>
#include <QVBoxLayout>

#include "ui/panels/row_bar.h"
#include "ui/panels/view_pane.h"
#include "ui/state/episode_index.h"

namespace tdscope::ui {

ViewArea::ViewArea(Workspace& workspace, Arrangement& arrangement, QWidget* parent)
    : QWidget(parent),
      m_workspace(workspace),
      m_arrangement(arrangement),
      m_tabs(new QTabBar(this)),
      m_pin(new QToolButton(this)),
      m_main(new ViewPane(workspace, this)),
      m_rowBar(new RowBar(workspace, this)) {
  addTabs();
  m_main->setObjectName("mainPane");
  m_pin->setObjectName("pinButton");
  m_pin->setAutoRaise(true);
  m_pin->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  auto* tabRow = new QHBoxLayout;
  tabRow->addWidget(m_tabs, 1, Qt::AlignBottom);
  tabRow->addWidget(m_pin);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addLayout(tabRow);
  layout->addWidget(m_main, 1);
  reclaimRowBar();

  addPane(*m_main);
  connect(m_main, &ViewPane::optionsChanged, this, [this](const QVariantMap& options) {
    m_arrangement.setOptions(m_main->focus().subject.selection.key, m_main->kind()->name, options);
  });
  connect(&workspace, &Workspace::focusChanged, this, &ViewArea::showFocus);
  connect(&arrangement, &Arrangement::viewChosen, this, &ViewArea::showFocus);
  showRowBar();
}

void ViewArea::reclaimRowBar() { layout()->addWidget(m_rowBar); }

void ViewArea::addTabs() {
  m_tabs->setObjectName("viewTabs");
  m_tabs->setAccessibleName(tr("Views"));
  m_tabs->setDrawBase(false);
  m_tabs->setExpanding(false);
  m_tabs->setElideMode(Qt::ElideNone);
  m_tabs->setUsesScrollButtons(true);
  constexpr int kDigits = 9;
  for (int number = 1; number <= kDigits; ++number) {
    connect(new QShortcut(QStringLiteral("Ctrl+%1").arg(number), this), &QShortcut::activated, this,
            [this, number] { m_tabs->setCurrentIndex(number - 1); });
  }
  connect(m_tabs, &QTabBar::currentChanged, this, [this](int tab) {
    m_arrangement.chooseView(m_workspace.focus().subject.selection.key,
                             m_offered.at(static_cast<std::size_t>(tab))->name);
  });
}

void ViewArea::setPinAction(QAction* pin) { m_pin->setDefaultAction(pin); }

void ViewArea::pinMainView() {
  if (m_main->view() == nullptr) return;
  Selection selection = m_main->focus().subject.selection;
  // It follows the episode that is watched, and should not be left on this one afterwards.
  if (const std::string& episode = m_workspace.episode();
      isOfEpisode(selection.index, episode) && m_main->focus().subject.rows.linked)
    selection.index =
        selection.index.find(',') == std::string::npos ? "" : ":" + selection.index.substr(selection.index.find(','));
  m_arrangement.addPin(
      {selection.key, selection.index, selection.part, m_main->kind()->name, m_main->view()->options().state()});
}

void ViewArea::showFocus() {
  const Focus& focus = m_workspace.focus();
  if (!focus.dataset) return m_main->showMessage({});
  const Key& key = focus.subject.selection.key;
  const QString chosen = m_arrangement.viewOf(key);
  const ViewKind& kind = viewFor(focus.subject, chosen);
  const QSignalBlocker quiet(m_tabs);
  std::vector<const ViewKind*> fitting = allViews();
  std::erase_if(fitting, [&](const ViewKind* each) { return each != &kind && each->score(focus.subject) == 0; });
  // Qt 6.4 scrolls and spaces tabs wrongly if some are hidden, so the others are taken out.
  if (std::exchange(m_offered, fitting) != fitting) {
    while (m_tabs->count() > 0) m_tabs->removeTab(0);
    for (const ViewKind* each : fitting) m_tabs->addTab(tr(each->title));
  }
  m_tabs->setCurrentIndex(static_cast<int>(std::ranges::find(fitting, &kind) - fitting.begin()));
  m_main->present(focus, kind, m_arrangement.optionsOf(key, kind.name));
}

void ViewArea::addPane(ViewPane& pane) {
  m_panes.push_back(&pane);
  connect(&pane, &ViewPane::cursorUseChanged, this, &ViewArea::showRowBar);
  connect(&pane, &ViewPane::reloadRequested, this, &ViewArea::reloadRequested);
  connect(&pane, &ViewPane::keyDeclined, this, [this](const NodeRef& node) {
    const bool isElsewhere = m_workspace.placeOf(node.dataset) != m_workspace.current();
    m_arrangement.addPin({.key = node.key,
                          .view = m_arrangement.viewOf(node.key),
                          .heldDataset = isElsewhere ? std::optional(node.dataset) : std::nullopt});
  });
}

void ViewArea::removePane(ViewPane& pane) {
  std::erase(m_panes, &pane);
  pane.disconnect(this);
  showRowBar();
}

void ViewArea::showRowBar() {
  // The dataset's rows come before an axis that only one view has.
  const RowAxis* rows = nullptr;
  for (const ViewPane* pane : m_panes) {
    const RowAxis* other = pane->cursorAxis();
    if (rows == nullptr || (!rows->linked && other != nullptr && other->linked)) rows = other;
  }
  m_rowBar->setAxis(rows != nullptr ? *rows : RowAxis());
}

}  // namespace tdscope::ui
