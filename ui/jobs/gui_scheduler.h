#pragma once
#include <QObject>

#include "core/service/scheduler.h"

namespace tdscope::ui {

/// The scheduler that the GUI thread owns. All blocking work goes through it.
class GuiScheduler final : public QObject, public Scheduler {
  Q_OBJECT

 public:
  [[nodiscard]] static GuiScheduler& instance();

  /// For after the last window has closed: stops what has a label, and gives it a moment to clean up.
  /// Returns false if a job is still stuck, on a dead disk for instance.
  bool shutDown();

 signals:
  void busyChanged(bool busy);

 private:
  GuiScheduler();
};

}  // namespace tdscope::ui
