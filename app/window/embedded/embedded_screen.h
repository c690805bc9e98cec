#pragma once
#include "app/window/embedded/desk.h"
#include "app/window/embedded/frame_sender.h"
#include "app/window/embedded/pointer_relay.h"

namespace tdscope::ui {

class MainWindow;

/// The window as a notebook's cell shows it: pictures go out, and the browser's input comes in.
/// app/python/tdscope/_viewer.js is the other end.
class EmbeddedScreen final : public QObject {
 public:
  explicit EmbeddedScreen(MainWindow& window);

  void take(const QJsonObject& message);

 private:
  void pressKey(const QString& name, Qt::KeyboardModifiers modifiers);
  void tellCursor();

  MainWindow& m_window;
  Outbox m_outbox;
  FrameSender m_frames;
  Desk m_desk;
  PointerRelay m_pointer;
  QString m_cursor;
  bool m_isPasting = false;
};

}  // namespace tdscope::ui
