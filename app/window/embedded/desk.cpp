#include "app/window/embedded/desk.h"

#include <QApplication>
#include <QBackingStore>
#include <QPainter>
#include <QWidget>

#include <algorithm>

namespace tdscope::ui {
namespace {

constexpr int kTitleBarHeight = 26;

bool isTransient(const QWindow& window) { return window.type() == Qt::Popup || window.type() == Qt::ToolTip; }

QRect closeButtonOf(QRect titleBar) { return titleBar.adjusted(titleBar.width() - kTitleBarHeight, 0, 0, 0); }

/// Null until it has been painted at its present size. QScreen::grabWindow() gives only a corner of a scaled window.
const QImage* paintedContentOf(const QWindow& window) {
  const QWidget* widget = QWidget::find(window.winId());
  if (widget == nullptr || widget->backingStore() == nullptr) return nullptr;
  const auto* content = dynamic_cast<const QImage*>(widget->backingStore()->paintDevice());
  if (content == nullptr) return nullptr;
  const QSize excess = content->size() - widget->backingStore()->size() * window.devicePixelRatio();
  return std::abs(excess.width()) <= 1 && std::abs(excess.height()) <= 1 ? content : nullptr;
}

}  // namespace

Desk::Desk(QWidget& mainWindow, std::function<void()> changed)
    : m_mainWindow(mainWindow), m_changed(std::move(changed)) {
  qApp->installEventFilter(this);
}

bool Desk::eventFilter(QObject* watched, QEvent* event) {
  const QEvent::Type type = event->type();
  // A scroll moves pixels and paints only the rest, but it too ends in a request to update.
  if (type == QEvent::Paint || type == QEvent::UpdateRequest) m_changed();
  if (!watched->isWindowType()) return false;
  auto* window = static_cast<QWindow*>(watched);  // NOLINT(cppcoreguidelines-pro-type-static-cast-downcast)
  if (type == QEvent::Show || type == QEvent::Hide) {
    std::erase_if(m_stack, [window](const QPointer<QWindow>& known) { return !known || known == window; });
    if (type == QEvent::Show && window->isTopLevel()) m_stack.emplace_back(window);
  } else if (type != QEvent::Move && type != QEvent::Resize) {
    return false;
  }
  QMetaObject::invokeMethod(
      this, [this] { arrange(); }, Qt::QueuedConnection);
  return false;
}

void Desk::arrange() {
  const QWindow* active = front();
  for (const QPointer<QWindow>& window : std::vector(m_stack)) {
    if (!window) continue;
    if (window == active && !isTransient(*window) && !window->isActive()) window->requestActivate();
    if (window == m_mainWindow.windowHandle()) continue;
    const QRect room = m_mainWindow.rect().adjusted(1, 1 + titleBarOf(*window).height(), -1, -1);
    const QSize size = window->size().boundedTo(room.size()).expandedTo(window->minimumSize());
    const QRect fitted({std::max(room.left(), std::min(window->x(), room.right() + 1 - size.width())),
                        std::max(room.top(), std::min(window->y(), room.bottom() + 1 - size.height()))},
                       size);
    if (fitted != window->geometry()) window->setGeometry(fitted);
  }
  m_changed();
}

QRect Desk::titleBarOf(const QWindow& window) const {
  if (&window == m_mainWindow.windowHandle() || isTransient(window)) return {};
  return {window.x(), window.y() - kTitleBarHeight, window.width(), kTitleBarHeight};
}

Desk::Hit Desk::hitAt(QPoint position) const {
  for (auto each = m_stack.rbegin(); each != m_stack.rend(); ++each) {  // NOLINT(modernize-loop-convert)
    QWindow* window = *each;
    if (window == nullptr || window->type() == Qt::ToolTip) continue;
    if (window->geometry().contains(position)) return {window};
    if (const QRect bar = titleBarOf(*window); bar.contains(position))
      return {window, closeButtonOf(bar).contains(position) ? Part::CloseButton : Part::TitleBar};
  }
  return {m_mainWindow.windowHandle()};
}

QWindow* Desk::front() const {
  const auto found = std::find_if(m_stack.rbegin(), m_stack.rend(), [](const QPointer<QWindow>& window) {
    return window && window->type() != Qt::ToolTip;
  });
  return found != m_stack.rend() ? found->data() : m_mainWindow.windowHandle();
}

void Desk::setTag(const QString& text, QPoint position) {
  m_tag = text;
  m_tagPosition = position;
  m_changed();
}

void Desk::drawFrame(QPainter& painter, const QWindow& window) const {
  const QRect bar = titleBarOf(window);
  if (bar.isEmpty()) return;
  const QPalette& palette = m_mainWindow.palette();
  if (window.isModal()) painter.fillRect(m_mainWindow.rect(), QColor(0, 0, 0, 60));
  painter.fillRect(bar.united(window.geometry()).adjusted(-1, -1, 1, 1), palette.highlight());
  painter.setPen(palette.highlightedText().color());
  const QRect room = bar.adjusted(10, 0, -kTitleBarHeight, 0);
  painter.drawText(room, Qt::AlignVCenter,
                   painter.fontMetrics().elidedText(window.title(), Qt::ElideRight, room.width()));
  painter.drawText(closeButtonOf(bar), Qt::AlignCenter, QStringLiteral("×"));
}

QImage Desk::picture() const {
  const qreal scale = m_mainWindow.devicePixelRatioF();
  QImage picture(m_mainWindow.size() * scale, QImage::Format_RGB32);
  picture.fill(m_mainWindow.palette().window().color());
  QPainter painter(&picture);
  painter.setFont(m_mainWindow.font());
  for (const QPointer<QWindow>& window : m_stack) {
    if (!window) continue;
    painter.setTransform(QTransform::fromScale(scale, scale));
    drawFrame(painter, *window);
    painter.resetTransform();  // so that no pixel is resampled
    if (const QImage* content = paintedContentOf(*window))
      painter.drawImage(QRect(window->position() * scale, content->size()), *content);
  }
  if (m_tag.isEmpty()) return picture;
  painter.scale(scale, scale);
  const QRect box(m_tagPosition + QPoint(12, 12), painter.fontMetrics().size(Qt::TextSingleLine, m_tag) + QSize(12, 6));
  painter.fillRect(box, m_mainWindow.palette().highlight());
  painter.setPen(m_mainWindow.palette().highlightedText().color());
  painter.drawText(box, Qt::AlignCenter, m_tag);
  return picture;
}

}  // namespace tdscope::ui
