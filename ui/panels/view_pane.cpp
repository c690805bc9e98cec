#include "ui/panels/view_pane.h"

#include <QDropEvent>
#include <QMenu>
#include <QPushButton>
#include <QStackedWidget>
#include <QToolButton>
#include <QVBoxLayout>

#include "ui/common/elided_label.h"
#include "ui/common/qt_text.h"
#include "ui/state/key_drag.h"

namespace tdscope::ui {

ViewPane::ViewPane(Workspace& workspace, QWidget* parent)
    : QWidget(parent),
      m_workspace(workspace),
      m_stack(new QStackedWidget(this)),
      m_remark(new ElidedLabel("viewRemark", this)),
      m_tag(plainLabel("viewProgress", this)),
      m_takeAway(new ExportButton([this] { return m_view != nullptr ? m_view->exportable() : Exportable(); }, this)),
      m_takeAwayButton(m_takeAway->makeButton("viewExportButton", this)) {
  connect(m_takeAway, &ExportButton::told, m_remark, &QLabel::setText);
  setAcceptDrops(true);
  m_stack->setFrameShape(QFrame::StyledPanel);
  m_stack->setMinimumSize(160, 30);
  m_stack->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  m_stack->addWidget(makeMessagePage());
  m_remark->setForegroundRole(QPalette::PlaceholderText);
  m_remark->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  m_tag->setAutoFillBackground(true);
  m_tag->setBackgroundRole(QPalette::Highlight);
  m_tag->setForegroundRole(QPalette::HighlightedText);
  m_tag->setContentsMargins(6, 0, 6, 0);
  m_tag->hide();

  auto* foot = new QHBoxLayout;
  foot->setSpacing(6);
  foot->addWidget(m_tag);
  foot->addWidget(m_remark, 1);
  foot->addWidget(m_takeAwayButton);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(3);
  layout->addWidget(m_stack, 1);
  layout->addLayout(foot);

  // Most answers come at once, and a tag that flashed for each would only distract.
  m_tagDelay.setSingleShot(true);
  m_tagDelay.setInterval(120);
  connect(&m_tagDelay, &QTimer::timeout, m_tag, &QWidget::show);
}

QWidget* ViewPane::makeMessagePage() {
  auto* page = new QWidget(this);
  m_message = plainLabel("viewFailure", page);
  m_message->setWordWrap(true);
  m_message->setMinimumWidth(1);
  m_message->setAlignment(Qt::AlignCenter);
  m_message->setTextInteractionFlags(Qt::TextSelectableByMouse);
  m_retry = new QPushButton(page);
  m_retry->setObjectName("retryView");
  m_retry->hide();
  connect(m_retry, &QPushButton::clicked, this, [this] {
    if (m_retryReloads) {
      emit reloadRequested();
    } else {
      present(Focus(m_focus), *m_kind, QVariantMap(m_view->options().state()));
    }
  });
  auto* layout = new QVBoxLayout(page);
  layout->addStretch();
  layout->addWidget(m_message);
  layout->addWidget(m_retry, 0, Qt::AlignHCenter);
  layout->addStretch();
  return page;
}

View* ViewPane::viewOf(const ViewKind& kind) {
  View*& view = m_views[&kind];
  if (view != nullptr) return view;
  view = kind.make(m_workspace, m_stack);
  view->setObjectName(QString(kind.name) + "View");
  view->options().setVisible(m_optionsShown);
  m_stack->addWidget(view);
  connect(view, &View::remarked, m_remark, &QLabel::setText);
  connect(view, &View::failed, this, &ViewPane::showFailure);
  connect(view, &View::progressed, this, &ViewPane::showProgress);
  connect(view, &View::cursorUseChanged, this, &ViewPane::cursorUseChanged);
  connect(&view->options(), &OptionBar::changed, this, [this, view] {
    if (view != m_view) return;         // input can still reach a view that has just left
    m_stack->setCurrentWidget(m_view);  // the failure may have been an option's fault
    emit optionsChanged(m_view->options().state());
  });
  connect(view, &View::keyPicked, this, [this](const Key& key) {
    if (const int place = m_workspace.placeOf(m_focus.dataset); place >= 0) m_workspace.select(place, key);
  });
  return view;
}

void ViewPane::present(const Focus& focus, const ViewKind& kind, const QVariantMap& options) {
  View* next = viewOf(kind);
  if (m_view != nullptr && m_view != next) m_view->present({}, {});
  m_view = next;
  m_kind = &kind;
  m_focus = focus;
  m_remark->clear();
  m_stack->setCurrentWidget(m_view);
  setFocusProxy(m_view);
  m_view->present(focus, options);
  emit cursorUseChanged();
}

void ViewPane::showMessage(const QString& message) {
  if (m_view != nullptr) std::exchange(m_view, nullptr)->present({}, {});
  m_kind = nullptr;
  m_focus = {};
  showFailure({message});
}

void ViewPane::setOptionsShown(bool shown) {
  m_optionsShown = shown;
  if (shown) m_remark->show();
  m_takeAwayButton->setVisible(shown);
  for (const auto& entry : m_views) entry.second->options().setVisible(shown);
}

const RowAxis* ViewPane::cursorAxis() const {
  const RowAxis* rows = m_view != nullptr && m_stack->currentWidget() == m_view ? m_view->cursorAxis() : nullptr;
  return rows != nullptr && rows->count > 1 ? rows : nullptr;
}

void ViewPane::showFailure(const JobFailure& failure) {
  if (failure.disconnected && m_view != nullptr && m_view->progress() != Progress::Reading) {
    m_tag->setText(tr("Offline"));
    return m_tag->show();
  }
  m_retryReloads = m_focus.dataset && !failure.cancelled && !m_focus.dataset->isTemporary;
  m_message->setText(failure.message);
  m_retry->setText(m_retryReloads ? tr("Reload the dataset") : tr("Try again"));
  m_retry->setVisible(m_view != nullptr);
  m_remark->clear();
  m_stack->setCurrentIndex(0);
  showProgress();
  emit cursorUseChanged();
}

void ViewPane::showProgress() {
  if (m_view == nullptr || m_stack->currentWidget() != m_view || m_view->progress() == Progress::Complete) {
    m_tagDelay.stop();
    return m_tag->hide();
  }
  m_tag->setText(
      QStringList{tr("Reading…"), tr("Partial"), tr("Compressed")}.value(static_cast<int>(m_view->progress())));
  if (!m_tagDelay.isActive()) m_tagDelay.start();
}

void ViewPane::resizeEvent(QResizeEvent* event) {
  // In a small pane the data gets the line.
  m_remark->setVisible(m_optionsShown || height() > 17 * fontMetrics().height());
  QWidget::resizeEvent(event);
}

void ViewPane::dragEnterEvent(QDragEnterEvent* event) {
  if (nodeIn(*event->mimeData())) event->acceptProposedAction();
}

void ViewPane::dropEvent(QDropEvent* event) {
  const auto node = nodeIn(*event->mimeData());
  if (!node) return;
  event->acceptProposedAction();
  if (m_view == nullptr || !m_view->addKey(*node)) emit keyDeclined(*node);
}

void ViewPane::contextMenuEvent(QContextMenuEvent* event) {
  if (m_view == nullptr) return;
  auto* menu = new QMenu(this);
  menu->setObjectName("viewMenu");
  menu->setAttribute(Qt::WA_DeleteOnClose);
  menu->addActions(m_view->actions());
  m_takeAway->addTo(*menu);
  menu->addSeparator();
  menu->addActions(actions());
  menu->popup(event->globalPos());
}

}  // namespace tdscope::ui
