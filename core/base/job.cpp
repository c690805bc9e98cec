#include "core/base/job.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "core/base/error.h"

namespace tdscope {

struct Job::Progress {
  ProgressSink sink;
  std::atomic<double> fraction{0};
};

Job::Job(std::stop_token stop, ProgressSink sink, std::optional<Priority> priority)
    : m_stop(std::move(stop)), m_priority(priority) {
  if (!sink) return;
  m_progress = std::make_shared<Progress>();
  m_progress->sink = std::move(sink);
}

void Job::checkpoint() const {
  if (m_stop.stop_requested()) throw Cancelled();
}

void Job::advance(std::int64_t done, std::int64_t total) const {
  if (!m_progress || total <= 0) return;
  const double step = m_share * static_cast<double>(done) / static_cast<double>(total);
  m_progress->sink(std::min(1.0, m_progress->fraction.fetch_add(step, std::memory_order_relaxed) + step));
}

Job Job::part(double weight, double total) const {
  Job result = *this;
  result.m_share = total > 0 ? m_share * weight / total : 0;
  return result;
}

const ScanSetting& Job::scans() const {
  static const auto* const kPlain = new ScanSetting;  // never destroyed, since a job may outlive main
  return m_scans ? *m_scans : *kPlain;
}

Job Job::with(ScanSetting scans) const {
  Job result = *this;
  result.m_scans = std::make_shared<const ScanSetting>(std::move(scans));
  return result;
}

void Job::tell(const ScanNews& news) const {
  if (scans().listener) scans().listener(news);
}

}  // namespace tdscope
