#include "ui/panels/view_area.h"

#include <QShortcut>
#include <QSplitter>
#include <QTabBar>
#include <QToolButton>
#include <QVBoxLayout>

#include "ui/panels/pinned_pane.h"
#include "ui/panels/row_bar.h"
#include "ui/panels/view_pane.h"

namespace tdscope::ui {

ViewArea::ViewArea(Workspace& workspace, Arrangement& arrangement, QWidget* parent)
    : QWidget(parent),
      m_workspace(workspace),
      m_arrangement(arrangement),
      m_tabs(new QTabBar(this)),
      m_pin(new QToolButton(this)),
      m_main(new ViewPane(workspace, this)),
      m_splitter(new QSplitter(this)),
      m_pinColumn(new QSplitter(Qt::Vertical, this)),
      m_rowBar(new RowBar(workspace, this)) {
  addTabs();
  m_main->setObjectName("mainPane");
  m_pin->setObjectName("pinButton");
  m_pin->setAutoRaise(true);
  m_pin->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  auto* tabRow = new QHBoxLayout;
  tabRow->addWidget(m_tabs, 1, Qt::AlignBottom);
  tabRow->addWidget(m_pin);
  auto* own = new QWidget(this);
  auto* ownLayout = new QVBoxLayout(own);
  ownLayout->setContentsMargins({});
  ownLayout->setSpacing(0);
  ownLayout->addLayout(tabRow);
  ownLayout->addWidget(m_main, 1);
  m_splitter->addWidget(own);
  m_splitter->addWidget(m_pinColumn);
  m_splitter->setSizes({600, 400});
  for (QSplitter* splitter : {m_splitter, m_pinColumn}) splitter->setChildrenCollapsible(false);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(2);
  layout->addWidget(m_splitter, 1);
  layout->addWidget(m_rowBar);

  watchPane(*m_main);
  connect(m_main, &ViewPane::optionsChanged, this, [this](const QVariantMap& options) {
    m_arrangement.setOptions(m_main->focus().subject.selection.key, m_main->kind()->name, options);
  });
  connect(&workspace, &Workspace::focusChanged, this, &ViewArea::showFocus);
  connect(&arrangement, &Arrangement::viewChosen, this, &ViewArea::showFocus);
  connect(&arrangement, &Arrangement::pinAdded, this, [this] { addPinnedPane(m_arrangement.pins().back()); });
  connect(&arrangement, &Arrangement::pinRemoved, this, [this](std::size_t place) {
    PinnedPane* pane = m_pinned[place];
    std::erase(m_pinned, pane);
    pane->hide();
    pane->disconnect(this);
    m_workspace.disconnect(pane);
    pane->deleteLater();
    showPins();
  });
  for (const Pin& pin : arrangement.pins()) addPinnedPane(pin);
  showPins();
}

void ViewArea::addTabs() {
  m_tabs->setObjectName("viewTabs");
  m_tabs->setAccessibleName(tr("Views"));
  m_tabs->setDrawBase(false);
  m_tabs->setExpanding(false);
  m_tabs->setElideMode(Qt::ElideRight);
  m_tabs->setUsesScrollButtons(false);
  for (const ViewKind* kind : allViews()) m_tabs->setTabToolTip(m_tabs->addTab(tr(kind->title)), tr(kind->title));
  constexpr int kDigits = 9;
  for (int number = 1; number <= kDigits; ++number) {
    connect(new QShortcut(QStringLiteral("Ctrl+%1").arg(number), this), &QShortcut::activated, this, [this, number] {
      for (int tab = 0, seen = 0; tab < m_tabs->count(); ++tab) {
        if (m_tabs->isTabVisible(tab) && ++seen == number) m_tabs->setCurrentIndex(tab);
      }
    });
  }
  connect(m_tabs, &QTabBar::currentChanged, this, [this](int tab) {
    m_arrangement.chooseView(m_workspace.focus().subject.selection.key,
                             allViews().at(static_cast<std::size_t>(tab))->name);
  });
}

void ViewArea::setPinAction(QAction* pin) { m_pin->setDefaultAction(pin); }

void ViewArea::pinMainView() {
  if (m_main->view() == nullptr) return;
  const Selection& selection = m_main->focus().subject.selection;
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
  for (int tab = 0; tab < m_tabs->count(); ++tab)
    m_tabs->setTabVisible(tab, allViews()[static_cast<std::size_t>(tab)]->score(focus.subject) > 0);
  m_tabs->setCurrentIndex(static_cast<int>(std::ranges::find(allViews(), &kind) - allViews().begin()));
  m_tabs->setElideMode(m_tabs->elideMode());  // makes Qt 6.4 close the gaps that hidden tabs leave
  m_main->present(focus, kind, m_arrangement.optionsOf(key, kind.name));
}

void ViewArea::addPinnedPane(const Pin& pin) {
  PinnedPane* pane = m_pinned.emplace_back(new PinnedPane(m_workspace, pin, m_pinColumn));
  const auto place = [this, pane] {
    return static_cast<std::size_t>(std::ranges::find(m_pinned, pane) - m_pinned.begin());
  };
  connect(pane, &PinnedPane::pinChanged, this,
          [this, place](const Pin& now) { m_arrangement.updatePin(place(), now); });
  connect(pane, &PinnedPane::unpinned, this, [this, place] { m_arrangement.removePin(place()); });
  connect(pane, &PinnedPane::visibilityChanged, this, &ViewArea::showPins);
  connect(pane, &PinnedPane::declined, this, &ViewArea::declined);
  watchPane(pane->pane());
  showPins();
  m_pinColumn->setSizes(QList<int>(m_pinColumn->count(), QWIDGETSIZE_MAX / 8));
}

void ViewArea::watchPane(ViewPane& pane) {
  connect(&pane, &ViewPane::cursorUseChanged, this, &ViewArea::showRowBar);
  connect(&pane, &ViewPane::reloadRequested, this, &ViewArea::reloadRequested);
  connect(&pane, &ViewPane::keyDeclined, this, [this](const NodeRef& node) {
    const bool isElsewhere = m_workspace.placeOf(node.dataset) != m_workspace.current();
    m_arrangement.addPin({.key = node.key,
                          .view = m_arrangement.viewOf(node.key),
                          .heldDataset = isElsewhere ? std::optional(node.dataset) : std::nullopt});
  });
}

void ViewArea::showPins() {
  m_pinColumn->setVisible(!std::ranges::all_of(m_pinned, &QWidget::isHidden));
  showRowBar();
}

void ViewArea::showRowBar() {
  // The dataset's rows come before an axis that only one view has.
  const RowAxis* rows = m_main->cursorAxis();
  for (const PinnedPane* pinned : m_pinned) {
    const RowAxis* other = pinned->pane().cursorAxis();
    if (rows == nullptr || (!rows->linked && other != nullptr && other->linked)) rows = other;
  }
  m_rowBar->setAxis(rows != nullptr ? *rows : RowAxis());
}

}  // namespace tdscope::ui
