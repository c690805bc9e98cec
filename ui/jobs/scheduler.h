#pragma once
#include <QObject>
#include <QString>
#include <QThreadPool>

#include <array>
#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <vector>

#include "core/base/job.h"

namespace tdscope::ui {

/// Each lane has threads of its own, so that nothing on screen waits behind a scan or a copy.
enum class Lane : std::uint8_t { Screen, Scan, Action };

struct JobFailure {
  QString message;
  bool cancelled = false;
};

/// A job as the GUI thread sees it.
struct JobTicket {
  QString label;  ///< Empty for one not worth showing.
  Lane lane = Lane::Screen;
  std::stop_source stop;
  std::atomic<double> progress{0};
  std::chrono::steady_clock::time_point started = std::chrono::steady_clock::now();
  bool finished = false;
  bool abandoned = false;  ///< Its callbacks are dropped.
};

/// Runs all blocking work off the GUI thread, and calls back on it. Its members are for the GUI thread only.
class Scheduler final : public QObject {
  Q_OBJECT
 public:
  using Callback = std::function<void()>;
  /// Lets a worker have something run on the GUI thread before it finishes.
  using Post = std::function<void(Callback)>;
  /// Runs on a worker, and returns what to run on the GUI thread afterwards.
  using Work = std::function<Callback(const Job&, const Post&)>;
  using Failed = std::function<void(const JobFailure&)>;

  [[nodiscard]] static Scheduler& instance();

  std::shared_ptr<JobTicket> submit(Lane lane, QString label, Work work, Failed failed = {});
  /// Lets go of `held` on a worker, since unmapping and removing files may wait on a disk.
  void dispose(std::shared_ptr<const void> held);

  [[nodiscard]] const std::vector<std::shared_ptr<JobTicket>>& active() const { return m_active; }
  [[nodiscard]] bool isIdle() const { return m_active.empty(); }
  /// For after the last window has closed: stops what has a label, and gives it a moment to clean up.
  /// Returns false if a job is still stuck, on a dead disk for instance.
  bool shutDown();

 signals:
  void busyChanged(bool busy);

 private:
  Scheduler();
  void finish(const std::shared_ptr<JobTicket>& ticket, const Callback& callback);

  std::array<QThreadPool, 3> m_lanes;
  std::vector<std::shared_ptr<JobTicket>> m_active;
};

}  // namespace tdscope::ui
