#pragma once
#include <type_traits>
#include <utility>

#include "core/service/scheduler.h"

namespace tdscope {

/// At most one job. Starting another, or destroying this, stops the old one and drops its callbacks, without waiting.
/// For the thread that owns the scheduler.
class JobSlot {
 public:
  JobSlot(Scheduler& scheduler, Lane lane) : m_scheduler(scheduler), m_lane(lane) {}
  JobSlot(const JobSlot&) = delete;
  JobSlot& operator=(const JobSlot&) = delete;
  ~JobSlot() { abandon(); }

  /// `work` runs on a worker, so it must capture values only. It takes the Job and, if it has drafts, a
  /// Scheduler::Post. `done` gets what it returns, on the owner's thread.
  template <typename Work, typename Done>
  void start(std::string label, Work work, Done done, Scheduler::Failed failed = {}) {
    abandon();
    auto run = [task = std::move(work), deliver = std::move(done)](const Job& job,
                                                                   const Scheduler::Post& post) -> Scheduler::Callback {
      if constexpr (std::is_invocable_v<Work, const Job&>) {
        return [deliver, result = task(job)]() mutable { deliver(std::move(result)); };
      } else {
        return [deliver, result = task(job, post)]() mutable { deliver(std::move(result)); };
      }
    };
    m_ticket = m_scheduler.submit(m_lane, std::move(label), std::move(run), std::move(failed));
  }

  /// Asks the job to stop; a callback still says how it ended.
  void cancel() {
    if (m_ticket) m_ticket->stop.request_stop();
  }

  void abandon() {
    cancel();
    if (m_ticket) std::exchange(m_ticket, nullptr)->abandoned = true;
  }

  [[nodiscard]] bool isRunning() const { return m_ticket && !m_ticket->finished; }
  [[nodiscard]] double progress() const { return m_ticket ? m_ticket->progress.load(std::memory_order_relaxed) : 0; }

 private:
  Scheduler& m_scheduler;
  Lane m_lane;
  std::shared_ptr<JobTicket> m_ticket;
};

}  // namespace tdscope
