#pragma once
#include <QAbstractEventDispatcher>
#include <QApplication>
#include <QPointer>
#include <QTimer>

#include <deque>
#include <thread>

#include "ui/jobs/gui_scheduler.h"

namespace tdscope::test {

/// While it lives, no job runs and no timer fires until it is told to. What the window does then depends on the order
/// of those calls alone, and not on the machine's speed.
class SteppedTime final : public QObject {
 public:
  SteppedTime() {
    qApp->installEventFilter(this);
    ui::GuiScheduler::instance().divertJobs([this](Scheduler::Callback job) { m_jobs.push_back(std::move(job)); });
  }
  ~SteppedTime() override {
    ui::GuiScheduler::instance().divertJobs({});
    while (!m_jobs.empty()) runJob(0);
  }

  [[nodiscard]] std::int64_t jobCount() const { return std::ssize(m_jobs); }
  /// Its results wait among the posted events.
  void runJob(std::int64_t place) {
    Scheduler::Callback job = std::move(m_jobs[static_cast<std::size_t>(place)]);
    m_jobs.erase(m_jobs.begin() + place);
    std::thread(std::move(job)).join();
  }

  /// Fires those that are running, but for the ones whose work depends on the clock.
  void fireTimersIn(const QObject& top) {
    QList<QPointer<QTimer>> timers;
    for (QTimer* timer : top.findChildren<QTimer*>()) {
      if (!timer->parent()->inherits("tdscope::ui::RowBar") && !timer->parent()->inherits("tdscope::ui::JobIndicator"))
        timers << timer;
    }
    for (const QPointer<QTimer>& timer : timers) {
      if (!timer || !timer->isActive()) continue;
      QTimerEvent event(timer->timerId());
      m_firing = &event;
      QCoreApplication::sendEvent(timer, &event);
    }
    m_firing = nullptr;
  }

 private:
  /// A timer of no length only puts work off until the next events.
  bool eventFilter(QObject* object, QEvent* event) override {
    if (event->type() != QEvent::Timer || event == m_firing) return false;
    return std::ranges::any_of(QAbstractEventDispatcher::instance()->registeredTimers(object), [&](const auto& timer) {
      return timer.timerId == static_cast<QTimerEvent*>(event)->timerId() && timer.interval > 0;
    });
  }

  std::deque<Scheduler::Callback> m_jobs;
  const QEvent* m_firing = nullptr;
};

}  // namespace tdscope::test
