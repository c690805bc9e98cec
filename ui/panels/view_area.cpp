#include "ui/panels/view_area.h"

#include <QPushButton>
#include <QShortcut>
#include <QStackedWidget>
#include <QTabBar>
#include <QVBoxLayout>

#include "ui/common/elided_label.h"
#include "ui/common/qt_text.h"
#include "ui/panels/row_bar.h"

namespace tdscope::ui {

ViewArea::ViewArea(Workspace& workspace, QWidget* parent)
    : QWidget(parent),
      m_workspace(workspace),
      m_tabs(new QTabBar(this)),
      m_tabRow(new QHBoxLayout),
      m_stack(new QStackedWidget(this)),
      m_remark(new ElidedLabel("viewRemark", this)),
      m_rowBar(new RowBar(workspace, this)),
      m_views(allViews().size()) {
  m_tabs->setObjectName("viewTabs");
  m_tabs->setDrawBase(false);
  m_tabs->setExpanding(false);
  m_tabs->setUsesScrollButtons(false);
  for (const ViewKind* kind : allViews()) {
    const int tab = m_tabs->addTab(tr(kind->title));
    const QKeySequence keys(QStringLiteral("Ctrl+%1").arg(tab + 1));
    m_tabs->setTabToolTip(tab, keys.toString(QKeySequence::NativeText));
    connect(new QShortcut(keys, this), &QShortcut::activated, this, [this, tab] {
      if (m_tabs->isTabVisible(tab)) m_tabs->setCurrentIndex(tab);
    });
  }
  m_stack->setFrameShape(QFrame::StyledPanel);
  m_stack->setMinimumHeight(160);
  m_stack->addWidget(makeFailurePage());
  m_remark->setForegroundRole(QPalette::PlaceholderText);

  m_tabRow->addWidget(m_tabs, 0, Qt::AlignBottom);
  m_tabRow->addStretch();
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addLayout(m_tabRow);
  layout->addWidget(m_stack, 1);
  layout->addSpacing(4);
  layout->addWidget(m_remark);
  layout->addWidget(m_rowBar);

  connect(m_tabs, &QTabBar::currentChanged, this,
          [this](int tab) { m_workspace.chooseView(allViews().at(static_cast<std::size_t>(tab))->name); });
  connect(&workspace, &Workspace::focusChanged, this, &ViewArea::showFocus);
  connect(&workspace, &Workspace::viewChosen, this, &ViewArea::showFocus);
  connect(&workspace, &Workspace::positionChanged, this, [this](std::int64_t position) {
    if (m_current != nullptr) m_current->setPosition(position);
  });
}

QWidget* ViewArea::makeFailurePage() {
  auto* page = new QWidget(this);
  m_failure = plainLabel("viewFailure", page);
  m_failure->setWordWrap(true);
  m_failure->setMinimumWidth(1);
  m_failure->setAlignment(Qt::AlignCenter);
  m_failure->setTextInteractionFlags(Qt::TextSelectableByMouse);
  m_reload = new QPushButton(page);
  m_reload->setObjectName("retryView");
  connect(m_reload, &QPushButton::clicked, this,
          [this] { m_reload->property("reloads").toBool() ? emit reloadRequested() : showFocus(); });
  auto* layout = new QVBoxLayout(page);
  layout->addStretch();
  layout->addWidget(m_failure);
  layout->addWidget(m_reload, 0, Qt::AlignHCenter);
  layout->addStretch();
  return page;
}

View* ViewArea::viewAt(std::size_t place) {
  View*& view = m_views[place];
  if (view != nullptr) return view;
  view = allViews()[place]->make(m_stack);
  view->setObjectName(QString(allViews()[place]->name) + "View");
  m_stack->addWidget(view);
  view->resize(m_stack->contentsRect().size());  // it asks for data by its size, before any layout has run
  if (QWidget* controls = view->controls()) m_tabRow->addWidget(controls);
  connect(view, &View::remarked, m_remark, &QLabel::setText);
  connect(view, &View::failed, this, &ViewArea::showFailure);
  connect(view, &View::cursorUseChanged, this, &ViewArea::showRowBar);
  connect(view, &View::positionPicked, &m_workspace, &Workspace::setPosition);
  connect(view, &View::keyPicked, this, [this](const Key& key) { m_workspace.select(m_workspace.current(), key); });
  return view;
}

void ViewArea::showFocus() {
  const Focus& focus = m_workspace.focus();
  if (m_current != nullptr) {
    m_current->present({}, 0);
    if (QWidget* controls = m_current->controls()) controls->hide();
    m_current = nullptr;
  }
  m_remark->clear();
  if (!focus.dataset) return;

  const QSignalBlocker quiet(m_tabs);
  std::size_t best = 0;
  int bestScore = 0;
  for (std::size_t place = 0; place < allViews().size(); ++place) {
    const ViewKind& kind = *allViews()[place];
    int score = kind.score(focus.subject);
    m_tabs->setTabVisible(static_cast<int>(place), score > 0);
    if (score > 0 && m_workspace.chosenView() == kind.name) score = std::numeric_limits<int>::max();
    if (score <= bestScore) continue;
    best = place;
    bestScore = score;
  }
  m_tabs->setCurrentIndex(static_cast<int>(best));
  m_current = viewAt(best);
  m_stack->setCurrentWidget(m_current);
  if (QWidget* controls = m_current->controls()) controls->show();
  m_current->present(focus, m_workspace.position());
  showRowBar();
}

void ViewArea::showFailure(const JobFailure& failure) {
  const bool reloads = !failure.cancelled && !m_workspace.focus().dataset->isTemporary;
  m_failure->setText(failure.message);
  m_reload->setText(reloads ? tr("Reload the dataset") : tr("Try again"));
  m_reload->setProperty("reloads", reloads);
  m_remark->clear();
  m_stack->setCurrentIndex(0);
  m_rowBar->hide();
}

void ViewArea::showRowBar() {
  m_rowBar->setVisible(m_current->usesCursor() && m_workspace.focus().subject.rows.count > 1);
}

}  // namespace tdscope::ui
