#include "bench/support/slow_link.h"

#include <unistd.h>

#include <array>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "core/base/child_process.h"
#include "core/base/file.h"
#include "core/base/pipe.h"

namespace tdscope::bench {
namespace {

/// One direction. It takes as much as ssh's window would, and delivers each packet once the link has had time for it.
class SlowLane {
 public:
  using Clock = std::chrono::steady_clock;

  void take(int input, const std::function<void(std::size_t)>& count) {
    constexpr double kBytesEachSecond = 20e6 / 8;
    const auto seconds = [](double amount) {
      return std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(amount));
    };
    std::array<char, 4096> buffer{};
    Clock::time_point linkIsFree;
    for (ssize_t byteSize = 1; byteSize > 0;) {
      byteSize = std::max<ssize_t>(::read(input, buffer.data(), buffer.size()), 0);
      count(static_cast<std::size_t>(byteSize));
      linkIsFree = std::max(linkIsFree, Clock::now()) + seconds(static_cast<double>(byteSize) / kBytesEachSecond);
      std::unique_lock lock(m_mutex);
      m_packets.push_back(
          {linkIsFree + seconds(kRoundTripSeconds / 2), {buffer.data(), static_cast<std::size_t>(byteSize)}});
      lock.unlock();
      m_arrived.notify_one();
      std::this_thread::sleep_until(linkIsFree - seconds(2.0 * kMiB / kBytesEachSecond));
    }
  }

  void deliver(const Descriptor& output) {
    const BrokenPipeGuard guard;
    while (true) {
      std::unique_lock lock(m_mutex);
      m_arrived.wait(lock, [this] { return !m_packets.empty(); });
      const Packet packet = std::move(m_packets.front());
      m_packets.pop_front();
      lock.unlock();
      std::this_thread::sleep_until(packet.due);
      if (packet.bytes.empty() || ::write(output.get(), packet.bytes.data(), packet.bytes.size()) < 0) return;
    }
  }

 private:
  struct Packet {
    Clock::time_point due;
    std::string bytes;  // none at the end
  };

  std::mutex m_mutex;
  std::condition_variable m_arrived;
  std::deque<Packet> m_packets;
};

}  // namespace

void relayThroughSlowLink(const std::string& command, const std::string& tally) {
  Pipe there;
  Pipe back;
  ChildProcess far({.command = {"sh", "-c", command},
                    .input = there.readEnd.get(),
                    .output = back.writeEnd.get(),
                    .errors = STDERR_FILENO});
  there.readEnd.close();
  back.writeEnd.close();

  const File file = File::openToChange(tally);
  std::mutex counting;
  std::size_t total = 0;
  const auto count = [&](std::size_t byteSize) {
    const std::lock_guard lock(counting);
    file.writeAt(0, std::to_string(total += byteSize));
  };
  SlowLane up;
  SlowLane down;
  const std::jthread takingUp([&] { up.take(STDIN_FILENO, count); });
  const std::jthread takingDown([&] { down.take(back.readEnd.get(), count); });
  const std::jthread deliveringUp([&] { up.deliver(Descriptor(std::move(there.writeEnd))); });
  down.deliver(Descriptor(STDOUT_FILENO));
  (void)far.wait();
}

}  // namespace tdscope::bench
