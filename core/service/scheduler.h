#pragma once
#include <array>
#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "core/base/job.h"
#include "core/service/worker_pool.h"

namespace tdscope {

/// Each lane has threads of its own, so that nothing on screen waits behind a scan or a copy.
enum class Lane : std::uint8_t { Screen, Scan, Action };

/// A job as the thread that owns the scheduler sees it.
struct JobTicket {
  std::string label;  ///< Empty for one not worth showing.
  Lane lane = Lane::Screen;
  std::stop_source stop;
  std::atomic<double> progress{0};
  std::chrono::steady_clock::time_point started = std::chrono::steady_clock::now();
  bool finished = false;
  bool abandoned = false;  ///< Its callbacks are dropped.

  /// Whether restartInShards() would move it to a cluster.
  [[nodiscard]] bool offersCluster() const;
  /// What its shards are doing; empty if it has none.
  [[nodiscard]] std::string queue() const;
  /// Stops the work, and runs it again from the start.
  void restartInShards(std::int64_t shards, std::string slurmArguments);

 private:
  friend class Scheduler;
  void hear(const ScanNews& news);

  mutable std::mutex m_mutex;
  ScanOptions m_options{.reuses = true};
  std::stop_source m_attempt;
  bool m_offersCluster = false;
  std::string m_queue;
};

/// Runs blocking work for a thread that must never wait, and calls back on that thread, the owner. Its members are for
/// the owner only.
class Scheduler {
 public:
  using Callback = std::function<void()>;
  /// Has something run on the owner's thread, in the order given. Safe on any thread.
  using Post = std::function<void(Callback)>;
  /// Runs on a worker, may post drafts, and returns what to run on the owner's thread afterwards.
  using Work = std::function<Callback(const Job&, const Post&)>;

  struct Failure {
    std::string message;
    bool cancelled = false;
    bool disconnected = false;  ///< It says nothing about the dataset, whose host cannot be reached.
    bool isLossy = false;       ///< A write was refused, since it would lose data.
  };
  using Failed = std::function<void(const Failure&)>;

  /// `busyChanged` is told when the first job starts and when the last one ends. What is still posted when the
  /// scheduler is destroyed must never run.
  explicit Scheduler(Post toOwner, std::function<void(bool)> busyChanged = {});

  std::shared_ptr<JobTicket> submit(Lane lane, std::string label, Work work, Failed failed = {});
  /// Lets go of `held` on a worker, since unmapping and removing files may wait on a disk.
  void dispose(std::shared_ptr<const void> held);

  [[nodiscard]] const std::vector<std::shared_ptr<JobTicket>>& active() const { return m_active; }
  [[nodiscard]] bool isIdle() const { return m_active.empty(); }

  /// Drops every callback, stops the jobs that have a label, and waits for all. Returns false if one is still stuck
  /// after `patience`, on a dead disk for instance.
  bool stopAll(std::chrono::milliseconds patience);

  /// From now on `take` gets each new job in place of a lane, and must see that it runs on another thread. That lets a
  /// test decide the order of events. An empty one undoes this.
  void divertJobs(std::function<void(Callback)> take) { m_divert = std::move(take); }

 private:
  void run(const std::shared_ptr<JobTicket>& ticket, Work work, const Failed& failed);
  void finish(const std::shared_ptr<JobTicket>& ticket, const Callback& callback);

  Post m_toOwner;
  std::function<void(Callback)> m_divert;
  std::function<void(bool)> m_busyChanged;
  std::vector<std::shared_ptr<JobTicket>> m_active;
  std::array<WorkerPool, 3> m_lanes;  // last, so that the workers end before what they use
};

}  // namespace tdscope
