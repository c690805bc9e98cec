#include "ui/jobs/scheduler.h"

#include <QCoreApplication>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "ui/common/qt_text.h"

namespace tdscope::ui {
namespace {

Scheduler::Callback attempt(const Scheduler::Work& work, const Scheduler::Failed& failed, const Job& job,
                            const Scheduler::Post& post, Lane lane) {
  JobFailure failure;
  try {
    job.checkpoint();
    Scheduler::Callback done;
    runWithPriority(lane == Lane::Screen ? Priority::Visible : Priority::Background, [&] { done = work(job, post); });
    return done;
  } catch (const Cancelled&) {
    failure = {Scheduler::tr("Cancelled"), true};
  } catch (const std::bad_alloc&) {
    failure = {Scheduler::tr("Out of memory")};
  } catch (const std::exception& error) {
    failure = {shown(error.what())};
  }
  return failed ? [failed, failure] { failed(failure); } : Scheduler::Callback();
}

}  // namespace

Scheduler& Scheduler::instance() {
  static auto* scheduler = new Scheduler;  // never destroyed, since that would join its threads
  return *scheduler;
}

Scheduler::Scheduler() {
  // These threads mostly wait, on a disk or on the core's own workers.
  constexpr int kThreadsPerLane = 4;
  for (QThreadPool& lane : m_lanes) lane.setMaxThreadCount(kThreadsPerLane);
}

std::shared_ptr<JobTicket> Scheduler::submit(Lane lane, QString label, Work work, Failed failed) {
  auto ticket = std::make_shared<JobTicket>();
  ticket->label = std::move(label);
  ticket->lane = lane;
  m_active.push_back(ticket);
  if (m_active.size() == 1) emit busyChanged(true);

  // Shared, so that the worker can drop the work, and the dataset it holds, before it reports.
  auto pending = std::make_shared<Work>(std::move(work));
  m_lanes[static_cast<std::size_t>(lane)].start([this, ticket, pending, onFailure = std::move(failed)] {
    const Job job(ticket->stop.get_token(),
                  [&](double fraction) { ticket->progress.store(fraction, std::memory_order_relaxed); });
    const Post post = [&](Callback callback) {
      QMetaObject::invokeMethod(
          this,
          [ticket, call = std::move(callback)] {
            if (!ticket->abandoned) call();
          },
          Qt::QueuedConnection);
    };
    Callback callback = attempt(*pending, onFailure, job, post, ticket->lane);
    *pending = nullptr;
    QMetaObject::invokeMethod(
        this, [this, ticket, call = std::move(callback)] { finish(ticket, call); }, Qt::QueuedConnection);
  });
  return ticket;
}

void Scheduler::finish(const std::shared_ptr<JobTicket>& ticket, const Callback& callback) {
  ticket->finished = true;
  if (callback && !ticket->abandoned) callback();
  std::erase(m_active, ticket);
  if (m_active.empty()) emit busyChanged(false);
}

void Scheduler::dispose(std::shared_ptr<const void> held) {
  submit(Lane::Action, {}, [last = std::move(held)](const Job&, const Post&) { return Callback(); });
}

bool Scheduler::shutDown() {
  constexpr int kPatienceMilliseconds = 10'000;
  for (const auto& ticket : m_active) {
    ticket->abandoned = true;
    if (!ticket->label.isEmpty()) ticket->stop.request_stop();
  }
  const bool done =
      std::ranges::all_of(m_lanes, [](QThreadPool& lane) { return lane.waitForDone(kPatienceMilliseconds); });
  QCoreApplication::sendPostedEvents(this);  // results that nobody took may hold shared memory
  return done;
}

}  // namespace tdscope::ui
