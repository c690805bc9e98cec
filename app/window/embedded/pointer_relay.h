#pragma once
#include <QElapsedTimer>
#include <QJsonObject>
#include <QMimeData>

#include <memory>

#include "app/window/embedded/desk.h"

namespace tdscope::ui {

/// The `shift`, `control` and `alt` of a message.
[[nodiscard]] Qt::KeyboardModifiers modifiersIn(const QJsonObject& message);

/// Gives a browser's pointer and wheel events to the desk's windows, and carries what is dragged between widgets.
class PointerRelay {
 public:
  explicit PointerRelay(Desk& desk);
  PointerRelay(const PointerRelay&) = delete;
  PointerRelay& operator=(const PointerRelay&) = delete;
  ~PointerRelay();

  /// `x`, `y` and the `buttons` that are down now.
  void point(const QJsonObject& message);
  /// `x`, `y`, and `dx` and `dy` in eighths of a degree.
  void turnWheel(const QJsonObject& message);
  void leave();
  /// As CSS names it.
  [[nodiscard]] QString cursorName() const;

 private:
  void hover(QWindow* window);
  void move();
  void change(Qt::MouseButton button, bool isDown);
  void deliver(QWindow* window, QEvent::Type type, Qt::MouseButton button);
  void carry(bool drops);

  Desk& m_desk;
  QElapsedTimer m_clock;
  QPoint m_position;
  Qt::MouseButtons m_buttons;
  Qt::KeyboardModifiers m_modifiers;
  QPointer<QWindow> m_hovered;
  QPointer<QWindow> m_pressed;  // it gets all until the last button is up
  Desk::Part m_pressedPart = Desk::Part::Content;
  QPoint m_grip;  // where within it
  std::unique_ptr<QMimeData> m_carried;
};

}  // namespace tdscope::ui
