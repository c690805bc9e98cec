#pragma once
#include <QEvent>
#include <QPointF>
#include <QString>

class QWindow;

// Qt GUI exports these for Qt Test, whose own headers would make us link it. They enter events as a platform does, so
// double clicks, shortcuts, popups and modality are all Qt's own.
void qt_handleMouseEvent(QWindow* window, const QPointF& local, const QPointF& global, Qt::MouseButtons state,
                         Qt::MouseButton button, QEvent::Type type, Qt::KeyboardModifiers modifiers, int timestamp);
void qt_handleKeyEvent(QWindow* window, QEvent::Type type, int key, Qt::KeyboardModifiers modifiers,
                       const QString& text, bool isRepeat, ushort count);
