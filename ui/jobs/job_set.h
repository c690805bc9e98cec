#pragma once

#include <list>

#include "ui/jobs/latest_job.h"

namespace tdscope::ui {

/// Jobs that the user asked for one by one, so that a later one must not stop an earlier. All stop with the set.
class JobSet {
 public:
  /// To be started at once.
  [[nodiscard]] LatestJob& another() {
    m_jobs.remove_if([](const LatestJob& job) { return !job.isRunning(); });
    return m_jobs.emplace_back(Lane::Action);
  }

 private:
  std::list<LatestJob> m_jobs;
};

}  // namespace tdscope::ui
