#include "ui/jobs/gui_scheduler.h"

#include <QCoreApplication>

namespace tdscope::ui {

GuiScheduler& GuiScheduler::instance() {
  static auto* scheduler = new GuiScheduler;  // never destroyed, since that would join its threads
  return *scheduler;
}

GuiScheduler::GuiScheduler()
    : Scheduler(
          [this](Callback callback) { QMetaObject::invokeMethod(this, std::move(callback), Qt::QueuedConnection); },
          [this](bool busy) { emit busyChanged(busy); }) {}

bool GuiScheduler::shutDown() {
  const bool done = stopAll(std::chrono::seconds(10));
  QCoreApplication::sendPostedEvents(this);  // results that nobody took may hold shared memory
  return done;
}

}  // namespace tdscope::ui
