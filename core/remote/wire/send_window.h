#pragma once
#include <chrono>
#include <deque>

#include "core/base/range.h"

namespace tdscope {

/// How many bytes may be on their way at once. ssh and TCP would take megabytes, and a small answer would then wait
/// for seconds behind a large one that nobody wants any more. So the window grows only while frames are acknowledged
/// about as quickly as ever, and shrinks when they start to queue.
class SendWindow {
 public:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] bool hasRoom() const { return m_bytesUnderWay < m_byteSize; }
  void noteSent(std::int64_t byteSize, Clock::time_point now);
  /// The oldest `frames` of those under way have arrived.
  void noteArrived(std::uint64_t frames, Clock::time_point now);

 private:
  struct SentFrame {
    std::int64_t byteSize = 0;
    Clock::time_point at;
  };

  std::deque<SentFrame> m_underWay;
  std::int64_t m_bytesUnderWay = 0;
  std::int64_t m_byteSize = 192 * kKiB;
  Clock::duration m_quickest = Clock::duration::max();
};

}  // namespace tdscope
