#include "app/window/embedded/pointer_relay.h"

#include <QtTest/qtestspontaneevent.h>

#include <QApplication>
#include <QDropEvent>
#include <QWheelEvent>

#include "app/window/embedded/platform_input.h"
#include "ui/state/key_drag.h"

namespace tdscope::ui {

Qt::KeyboardModifiers modifiersIn(const QJsonObject& message) {
  return Qt::KeyboardModifiers()
      .setFlag(Qt::ShiftModifier, message["shift"].toBool())
      .setFlag(Qt::ControlModifier, message["control"].toBool())
      .setFlag(Qt::AltModifier, message["alt"].toBool());
}

PointerRelay::PointerRelay(Desk& desk) : m_desk(desk) {
  m_clock.start();
  dragCarrier() = [this](std::unique_ptr<QMimeData> data) { m_carried = std::move(data); };
}

PointerRelay::~PointerRelay() { dragCarrier() = {}; }

void PointerRelay::point(const QJsonObject& message) {
  m_modifiers = modifiersIn(message);
  const QPoint position(qRound(message["x"].toDouble()), qRound(message["y"].toDouble()));
  if (std::exchange(m_position, position) != position || !m_hovered) move();
  // A browser numbers its buttons as Qt does.
  const auto down = Qt::MouseButtons::fromInt(static_cast<Qt::MouseButtons::Int>(message["buttons"].toInt()));
  for (const Qt::MouseButton button :
       {Qt::LeftButton, Qt::RightButton, Qt::MiddleButton, Qt::BackButton, Qt::ForwardButton}) {
    // A press may run a menu's event loop, and return long after the message was true.
    if (down.testFlag(button) != m_buttons.testFlag(button)) return change(button, down.testFlag(button));
  }
}

void PointerRelay::move() {
  if (m_carried) return carry(false);
  if (m_pressed && m_pressedPart != Desk::Part::Content) {
    if (m_pressedPart == Desk::Part::TitleBar) m_pressed->setPosition(m_position - m_grip);
    return;
  }
  if (!m_pressed) hover(m_desk.hitAt(m_position).window);
  deliver(m_pressed ? m_pressed : m_hovered, QEvent::MouseMove, Qt::NoButton);
}

void PointerRelay::change(Qt::MouseButton button, bool isDown) {
  const Desk::Hit hit = m_desk.hitAt(m_position);
  if (!m_buttons) {
    m_pressed = hit.window;
    m_pressedPart = QApplication::activePopupWidget() != nullptr ? Desk::Part::Content : hit.part;
    m_grip = m_position - hit.window->position();
  }
  m_buttons.setFlag(button, isDown);
  if (m_carried) carry(true);
  QWindow* target = m_pressed ? m_pressed.data() : hit.window;
  if (!m_buttons) m_pressed.clear();
  if (m_pressedPart == Desk::Part::Content) {
    deliver(target, isDown ? QEvent::MouseButtonPress : QEvent::MouseButtonRelease, button);
  } else if (!isDown && m_pressedPart == Desk::Part::CloseButton && hit.part == m_pressedPart) {
    target->close();
  }
}

void PointerRelay::deliver(QWindow* window, QEvent::Type type, Qt::MouseButton button) {
  qt_handleMouseEvent(window, m_position - window->position(), m_position, m_buttons, button, type, m_modifiers,
                      static_cast<int>(m_clock.elapsed()));
}

void PointerRelay::hover(QWindow* window) {
  if (m_hovered == window) return;
  leave();
  m_hovered = window;
  QEnterEvent entered(m_position - window->position(), m_position - window->position(), m_position);
  QApplication::sendEvent(window, &entered);
}

void PointerRelay::leave() {
  QEvent left(QEvent::Leave);
  if (QWindow* window = std::exchange(m_hovered, nullptr)) QApplication::sendEvent(window, &left);
}

void PointerRelay::carry(bool drops) {
  const std::unique_ptr<QMimeData> dropped = drops ? std::move(m_carried) : nullptr;
  const QMimeData* data = drops ? dropped.get() : m_carried.get();
  m_desk.setTag(drops ? QString() : data->text(), m_position);
  if (!drops) return;
  QWindow* window = m_desk.hitAt(m_position).window;
  const QPoint place = m_position - window->position();
  QDragEnterEvent entered(place, Qt::CopyAction, data, Qt::LeftButton, m_modifiers);
  QApplication::sendEvent(window, &entered);
  QDropEvent drop(place, Qt::CopyAction, data, Qt::NoButton, m_modifiers);
  QDragLeaveEvent left;
  QApplication::sendEvent(window, entered.isAccepted() ? static_cast<QEvent*>(&drop) : &left);
}

void PointerRelay::turnWheel(const QJsonObject& message) {
  const QPoint position(qRound(message["x"].toDouble()), qRound(message["y"].toDouble()));
  QWindow* window = m_desk.hitAt(position).window;
  if (QApplication::activeModalWidget() != nullptr && window != m_desk.front()) return;
  QWheelEvent turned(position - window->position(), position, {}, {message["dx"].toInt(), message["dy"].toInt()},
                     m_buttons, modifiersIn(message), Qt::NoScrollPhase, false);
  // Only a spontaneous one is passed from a widget on to its parent.
  QSpontaneKeyEvent::setSpontaneous(&turned);
  qApp->notify(window, &turned);
}

QString PointerRelay::cursorName() const {
  if (m_carried) return "copy";
  switch (m_hovered ? m_hovered->cursor().shape() : Qt::ArrowCursor) {
    case Qt::IBeamCursor: return "text";
    case Qt::CrossCursor: return "crosshair";
    case Qt::PointingHandCursor: return "pointer";
    case Qt::OpenHandCursor: return "grab";
    case Qt::ClosedHandCursor: return "grabbing";
    case Qt::SplitHCursor:
    case Qt::SizeHorCursor: return "col-resize";
    case Qt::SplitVCursor:
    case Qt::SizeVerCursor: return "row-resize";
    default: return "default";
  }
}

}  // namespace tdscope::ui
