#pragma once
#include <QImage>
#include <QJsonObject>
#include <QThreadPool>

#include <vector>

namespace tdscope::ui {

/// Writes to standard output in order, on a thread of its own. A message is a line of JSON. Its `patches`, if any, each
/// give a place, a `type` and the number of `bytes` of one picture, and those follow the line.
class Outbox {
 public:
  struct Patch {
    QRect place;
    bool isLossy = false;
  };

  /// Whatever else is printed on standard output goes to standard error from then on.
  Outbox();

  void send(const QJsonObject& message, const QImage& picture = {}, const std::vector<Patch>& patches = {});

 private:
  int m_descriptor;
  QThreadPool m_thread;
};

}  // namespace tdscope::ui
