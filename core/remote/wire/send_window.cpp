#include "core/remote/wire/send_window.h"

#include <algorithm>

namespace tdscope {

void SendWindow::noteSent(std::int64_t byteSize, Clock::time_point now) {
  m_underWay.push_back({byteSize, now});
  m_bytesUnderWay += byteSize;
}

void SendWindow::noteArrived(std::uint64_t frames, Clock::time_point now) {
  constexpr std::chrono::milliseconds kBearableQueue{30};
  for (; frames > 0 && !m_underWay.empty(); --frames) {
    const SentFrame frame = m_underWay.front();
    m_underWay.pop_front();
    m_quickest = std::min(m_quickest, now - frame.at);
    const Clock::duration queued = now - frame.at - m_quickest;
    if (queued < kBearableQueue && 2 * m_bytesUnderWay > m_byteSize) m_byteSize += frame.byteSize;
    if (queued > 2 * kBearableQueue) m_byteSize -= frame.byteSize / 2;
    m_byteSize = std::clamp(m_byteSize, 64 * kKiB, 32 * kMiB);
    m_bytesUnderWay -= frame.byteSize;
  }
}

}  // namespace tdscope
