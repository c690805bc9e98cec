#pragma once
#include <chrono>
#include <deque>
#include <optional>

namespace tdscope {

/// Steps a second, over the last ten seconds or, for a writer that is slower than that, since its write before last.
class WriteRate {
 public:
  using Clock = std::chrono::steady_clock;

  /// Notes a poll that found so many new steps. An unknown number starts the count again.
  void note(std::optional<std::int64_t> newSteps, Clock::time_point now = Clock::now());
  /// Empty until there have been two looks.
  [[nodiscard]] std::optional<double> stepsPerSecond() const;

 private:
  struct Write {
    Clock::time_point seen;
    std::int64_t stepsSoFar = 0;
  };

  std::deque<Write> m_writes;
  Clock::time_point m_lastPoll;
};

}  // namespace tdscope
