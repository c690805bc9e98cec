#pragma once
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>

#include "core/base/scan_setting.h"

namespace tdscope {

/// The cores serve work that is on screen before any other.
enum class Priority : std::uint8_t { Background, Visible };

/// Lets the caller of a blocking function watch and stop it. A default Job does neither. Safe on any thread.
class Job {
 public:
  /// Receives the fraction done so far, often and from any thread; it must be cheap.
  using ProgressSink = std::function<void(double)>;

  Job() = default;
  explicit Job(std::stop_token stop, ProgressSink sink = {}, std::optional<Priority> priority = {});

  /// For waits that a stop should end.
  [[nodiscard]] const std::stop_token& stopToken() const { return m_stop; }
  /// Empty for work that competes with none, as a command's does.
  [[nodiscard]] std::optional<Priority> priority() const { return m_priority; }

  /// Throws Cancelled once the job is stopped.
  void checkpoint() const;
  /// Reports that `done` more of this job's `total` units are finished.
  void advance(std::int64_t done, std::int64_t total) const;
  /// A job for a step worth `weight` of this job's `total`. Parts may run at the same time.
  [[nodiscard]] Job part(double weight, double total) const;

  [[nodiscard]] const ScanSetting& scans() const;
  /// The same job, whose scans run in another way.
  [[nodiscard]] Job with(ScanSetting scans) const;
  void tell(const ScanNews& news) const;

 private:
  struct Progress;
  std::stop_token m_stop;
  std::shared_ptr<Progress> m_progress;
  std::shared_ptr<const ScanSetting> m_scans;
  double m_share = 1;
  std::optional<Priority> m_priority;
};

}  // namespace tdscope
