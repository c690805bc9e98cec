#include "core/service/scheduler.h"

#include <algorithm>
#include <utility>

#include "core/base/error.h"

namespace tdscope {
namespace {

Scheduler::Callback attempt(const Scheduler::Work& work, const Scheduler::Failed& failed, const Job& job,
                            const Scheduler::Post& post, bool& isCancelled) {
  Scheduler::Failure failure;
  try {
    job.checkpoint();
    return work(job, post);
  } catch (const Cancelled&) {
    failure = {"Cancelled", true};
    isCancelled = true;
  } catch (const std::bad_alloc&) {
    failure = {"Out of memory"};
  } catch (const Error& error) {
    failure = {error.what(), false, error.kind() == ErrorKind::Disconnected, error.kind() == ErrorKind::Lossy};
  } catch (const std::exception& error) {
    failure = {error.what()};
  }
  return failed ? [failed, failure] { failed(failure); } : Scheduler::Callback();
}

}  // namespace

bool JobTicket::offersCluster() const {
  const std::lock_guard lock(m_mutex);
  return m_offersCluster && m_options.shards == 0;
}

std::string JobTicket::queue() const {
  const std::lock_guard lock(m_mutex);
  return m_queue;
}

void JobTicket::restartInShards(std::int64_t shards, std::string slurmArguments) {
  std::unique_lock lock(m_mutex);
  m_options.shards = shards;
  m_options.slurmArguments = std::move(slurmArguments);
  const std::stop_source running = m_attempt;
  lock.unlock();
  running.request_stop();
}

void JobTicket::hear(const ScanNews& news) {
  const std::lock_guard lock(m_mutex);
  m_offersCluster = m_offersCluster || news.offersCluster;
  if (news.queue) m_queue = *news.queue;
}

Scheduler::Scheduler(Post toOwner, std::function<void(bool)> busyChanged)
    : m_toOwner(std::move(toOwner)), m_busyChanged(std::move(busyChanged)) {}

std::shared_ptr<JobTicket> Scheduler::submit(Lane lane, std::string label, Work work, Failed failed) {
  auto ticket = std::make_shared<JobTicket>();
  ticket->label = std::move(label);
  ticket->lane = lane;
  Callback task = [this, ticket, pending = std::move(work), onFailure = std::move(failed)]() mutable {
    run(ticket, std::exchange(pending, nullptr), onFailure);
  };
  if (m_divert) {
    m_divert(std::move(task));
  } else {
    m_lanes[static_cast<std::size_t>(lane)].start(std::move(task));
  }
  m_active.push_back(ticket);
  if (m_active.size() == 1 && m_busyChanged) m_busyChanged(true);
  return ticket;
}

void Scheduler::run(const std::shared_ptr<JobTicket>& ticket, Work work, const Failed& failed) {
  const auto noteProgress = [&](double fraction) { ticket->progress.store(fraction, std::memory_order_relaxed); };
  const Post postDraft = [&](Callback callback) {
    m_toOwner([ticket, call = std::move(callback)] {
      if (!ticket->abandoned) call();
    });
  };
  Callback callback;
  for (bool runsAgain = true; runsAgain;) {
    std::unique_lock lock(ticket->m_mutex);
    const std::stop_source stop = ticket->m_attempt = std::stop_source();
    const Job job =
        Job(stop.get_token(), noteProgress, ticket->lane == Lane::Screen ? Priority::Visible : Priority::Background)
            .with({ticket->m_options, [&](const ScanNews& news) { ticket->hear(news); }});
    lock.unlock();
    const std::stop_callback relay(ticket->stop.get_token(), [&] { stop.request_stop(); });
    bool isCancelled = false;
    callback = attempt(work, failed, job, postDraft, isCancelled);
    runsAgain = isCancelled && stop.stop_requested() && !ticket->stop.stop_requested();
    if (runsAgain) noteProgress(0);
  }
  work = nullptr;  // so that the dataset it holds is released here, and before the owner hears
  m_toOwner([this, ticket, call = std::move(callback)] { finish(ticket, call); });
}

void Scheduler::finish(const std::shared_ptr<JobTicket>& ticket, const Callback& callback) {
  ticket->finished = true;
  if (callback && !ticket->abandoned) callback();
  std::erase(m_active, ticket);
  if (m_active.empty() && m_busyChanged) m_busyChanged(false);
}

void Scheduler::dispose(std::shared_ptr<const void> held) {
  submit(Lane::Action, {}, [last = std::move(held)](const Job&, const Post&) { return Callback(); });
}

bool Scheduler::stopAll(std::chrono::milliseconds patience) {
  for (const auto& ticket : m_active) {
    ticket->abandoned = true;
    if (!ticket->label.empty()) ticket->stop.request_stop();
  }
  return std::ranges::all_of(m_lanes, [patience](WorkerPool& lane) { return lane.awaitIdle(patience); });
}

}  // namespace tdscope
