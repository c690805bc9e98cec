#include "core/vocabulary/results/write_rate.h"

namespace tdscope {

void WriteRate::note(std::optional<std::int64_t> newSteps, Clock::time_point now) {
  constexpr std::chrono::seconds kWindow{10};
  m_lastPoll = now;
  if (!newSteps || m_writes.empty()) {
    m_writes = {{now, 0}};
  } else if (*newSteps > 0) {
    m_writes.push_back({now, m_writes.back().stepsSoFar + *newSteps});
  }
  while (m_writes.size() > 2 && now - m_writes[1].seen >= kWindow) m_writes.pop_front();
  // A writer that has been silent for far longer than it usually is has stopped.
  const auto silence = now - m_writes.back().seen;
  if (silence >= kWindow && silence > 3 * (m_writes.back().seen - m_writes.front().seen))
    m_writes.erase(m_writes.begin(), m_writes.end() - 1);
}

std::optional<double> WriteRate::stepsPerSecond() const {
  if (m_writes.empty() || m_lastPoll <= m_writes.front().seen) return std::nullopt;
  return static_cast<double>(m_writes.back().stepsSoFar - m_writes.front().stepsSoFar) /
         std::chrono::duration<double>(m_lastPoll - m_writes.front().seen).count();
}

}  // namespace tdscope
