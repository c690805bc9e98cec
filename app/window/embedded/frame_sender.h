#pragma once
#include <QElapsedTimer>
#include <QRegion>
#include <QTimer>

#include <functional>

#include "app/window/embedded/outbox.h"

namespace tdscope::ui {

/// Sends what has changed of a picture, no faster than the viewer confirms it. A picture is taken only when it can be
/// sent, so a slow link skips frames and none waits in a queue. Large changes go as JPEG, and again as PNG once they
/// stop.
class FrameSender {
 public:
  FrameSender(Outbox& outbox, std::function<QImage()> takePicture);

  void noteChange();
  /// A viewer has come that has nothing yet.
  void startAfresh();
  void confirm(qint64 number);
  /// The whole picture, for a saved notebook. One follows by itself soon after the changes stop.
  void sendStill();

 private:
  [[nodiscard]] bool maySend() const;
  void schedule();
  void sendChanges();
  void sharpen();
  void renewStill();
  void send(const std::vector<Outbox::Patch>& patches);

  Outbox& m_outbox;
  std::function<QImage()> m_takePicture;
  bool m_hasViewer = false;
  bool m_mayHaveChanged = false;
  qint64 m_sentCount = 0;
  qint64 m_confirmedCount = 0;
  QImage m_shown;     // what the viewer has
  QRegion m_blurred;  // the parts of that which went as JPEG
  QImage m_still;     // what a saved notebook has
  QElapsedTimer m_sinceFrame;
  QTimer m_nextFrame;
  QTimer m_nextSharpening;
  QTimer m_nextStill;
};

}  // namespace tdscope::ui
