#include "app/window/embedded/embedded_screen.h"

#include <QApplication>
#include <QClipboard>

#include "app/window/embedded/platform_input.h"
#include "ui/window/main_window.h"

namespace tdscope::ui {
namespace {

bool isOneCharacter(const QString& name) { return name.toUcs4().size() == 1; }

/// `name` is a browser's, and most are Qt's too.
int keyNamed(QString name) {
  if (isOneCharacter(name)) return static_cast<int>(QChar::toUpper(name.toUcs4().front()));
  if (name == "Enter") return Qt::Key_Return;
  if (name == "ContextMenu") return Qt::Key_Menu;
  return QKeySequence(name.remove("Arrow").replace("Page", "Page "), QKeySequence::PortableText)[0].key();
}

}  // namespace

EmbeddedScreen::EmbeddedScreen(MainWindow& window)
    : m_window(window),
      m_frames(m_outbox, [this] { return m_desk.picture(); }),
      m_desk(window, [this] { m_frames.noteChange(); }),
      m_pointer(m_desk) {
  QApplication::setCursorFlashTime(0);  // an idle window sends nothing
  window.move(0, 0);
  connect(QApplication::clipboard(), &QClipboard::dataChanged, this, [this] {
    if (!m_isPasting) m_outbox.send({{"kind", "copy"}, {"text", QApplication::clipboard()->text()}});
  });
}

void EmbeddedScreen::take(const QJsonObject& message) {
  const QString kind = message["kind"].toString();
  if (kind == "attach") {
    m_frames.startAfresh();
  } else if (kind == "confirm") {
    m_frames.confirm(message["number"].toInteger());
  } else if (kind == "still") {
    m_frames.sendStill();
  } else if (kind == "resize") {
    constexpr QSize kLargest(4096, 4096);
    m_window.fitIntoCell(QSize(message["width"].toInt(), message["height"].toInt()).boundedTo(kLargest));
  } else if (kind == "pointer") {
    m_pointer.point(message);
    tellCursor();
  } else if (kind == "wheel") {
    m_pointer.turnWheel(message);
  } else if (kind == "leave") {
    m_pointer.leave();
  } else if (kind == "key") {
    pressKey(message["key"].toString(), modifiersIn(message));
  } else if (kind == "text") {
    for (const char32_t letter : message["text"].toString().toUcs4()) pressKey(QString::fromUcs4(&letter, 1), {});
  } else if (kind == "paste") {
    m_isPasting = true;
    QApplication::clipboard()->setText(message["text"].toString());
    m_isPasting = false;
    pressKey("v", Qt::ControlModifier);
  }
}

void EmbeddedScreen::pressKey(const QString& name, Qt::KeyboardModifiers modifiers) {
  int key = keyNamed(name);
  if (key == Qt::Key_Tab && modifiers.testFlag(Qt::ShiftModifier)) key = Qt::Key_Backtab;
  const QString text = isOneCharacter(name) && !modifiers.testFlag(Qt::ControlModifier) ? name : QString();
  for (const QEvent::Type type : {QEvent::KeyPress, QEvent::KeyRelease})
    qt_handleKeyEvent(m_desk.front(), type, key, modifiers, text, false, 1);
}

void EmbeddedScreen::tellCursor() {
  const QString name = m_pointer.cursorName();
  if (std::exchange(m_cursor, name) != name) m_outbox.send({{"kind", "cursor"}, {"name", name}});
}

}  // namespace tdscope::ui
