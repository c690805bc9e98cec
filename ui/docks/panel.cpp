#include "ui/docks/panel.h"

#include <QEvent>
#include <QHBoxLayout>
#include <QPainter>
#include <QToolButton>

#include "ui/common/controls.h"
#include "ui/common/elided_label.h"
#include "ui/common/qt_text.h"
#include "ui/common/theme.h"

namespace tdscope::ui {
namespace {

constexpr int kOwnTitleButtons = 3;

}  // namespace

Panel::Panel(const QString& name, const QString& title, QWidget* parent)
    : QDockWidget(parent),
      m_buttons(new QHBoxLayout),
      m_title(new ElidedLabel("panelTitle", this)),
      m_maximise(iconButton("maximisePanel", "maximise", {}, this)),
      m_close(iconButton("closePanel", "close", tr("Close"), this)) {
  setObjectName(name);
  setTitle(title);
  showMaximised(false);
  QToolButton* floats = iconButton("floatPanel", "float", tr("Float or dock"), this);
  m_title->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  m_title->setForegroundRole(QPalette::PlaceholderText);
  m_buttons->setContentsMargins(6, 0, 2, 0);
  m_buttons->setSpacing(0);
  m_buttons->addWidget(m_title, 1);
  for (QToolButton* button : {floats, m_maximise, m_close}) {
    button->setIconSize({13, 13});
    button->setFocusPolicy(Qt::NoFocus);  // the View menu has the same, so Tab need not pass three for each panel
    m_buttons->addWidget(button);
  }
  auto* bar = new QWidget(this);
  bar->setLayout(m_buttons);
  setTitleBarWidget(bar);

  auto* frame = new QWidget(this);
  (new QVBoxLayout(frame))->setContentsMargins(4, 0, 4, 2);
  frame->setMinimumSize(170, 2 * fontMetrics().height());
  setWidget(frame);

  connect(floats, &QToolButton::clicked, this, &Panel::toggleFloating);
  connect(m_maximise, &QToolButton::clicked, this, &Panel::maximiseToggled);
  connect(m_close, &QToolButton::clicked, this, [this] {
    hide();
    emit closedByUser();
  });
}

void Panel::setContent(QWidget* content) {
  m_content = content;
  content->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  widget()->layout()->addWidget(content);
  setFocusProxy(content);
}

void Panel::setTitle(const QString& title) {
  m_title->setText(title);
  setWindowTitle(withLiteralAmpersands(title));
  setAccessibleName(title);
}

void Panel::addTitleButton(QToolButton* button) {
  button->setIconSize(m_close->iconSize());
  m_buttons->insertWidget(m_buttons->count() - kOwnTitleButtons, button);
}

void Panel::showMaximised(bool isMaximised) {
  m_maximise->setIcon(themedIcon(isMaximised ? "restore" : "maximise"));
  m_maximise->setToolTip(isMaximised ? tr("Restore (F11)") : tr("Maximise (F11)"));
  m_maximise->setAccessibleName(m_maximise->toolTip());
}

void Panel::toggleFloating() {
  setFloating(!isFloating());
  // Where it was, it would look docked still.
  if (isFloating()) move(pos() + 2 * QPoint(fontMetrics().height(), -fontMetrics().height()));
}

void Panel::paintEvent(QPaintEvent* event) {
  QDockWidget::paintEvent(event);
  if (!isFloating()) return;
  QPainter painter(this);
  painter.setPen(palette().placeholderText().color());
  painter.drawRect(rect().adjusted(0, 0, -1, -1));
}

void Panel::bringForward() {
  show();
  raise();
}

// Qt keeps a panel that is behind another tab visible, and only moves it off the window.
bool Panel::isInSight() const {
  return !isHidden() && (isFloating() || (geometry().right() >= 0 && geometry().bottom() >= 0));
}

bool Panel::event(QEvent* event) {
  const bool handled = QDockWidget::event(event);
  const bool mayHaveMoved =
      event->type() == QEvent::Move || event->type() == QEvent::Resize || event->type() == QEvent::Show;
  if (mayHaveMoved && m_content != nullptr) m_content->setVisible(isInSight());
  return handled;
}

}  // namespace tdscope::ui
