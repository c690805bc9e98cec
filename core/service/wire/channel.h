#pragma once
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "core/base/range.h"

namespace tdscope {

enum class MessageKind : std::uint8_t {
  // From the client.
  Request,
  Cancel,
  Release,
  // From the server. A request ends with one answer or one failure.
  Progress,
  Draft,
  Answer,
  Failure,
};

struct Message {
  MessageKind kind = MessageKind::Request;
  std::uint64_t id = 0;  ///< Of the request or, in a release, of the handle.
  std::string payload;
};

/// Messages in both directions over a pair of descriptors. A message is cut into frames, and the frames of different
/// ids take turns, so that a large answer does not hold up a small one. Messages of one id keep their order.
class Channel {
 public:
  static constexpr std::size_t kMostFrameBytes = 64 * kKiB;
  static constexpr std::size_t kMostMessageBytes = 16 * kGiB;

  /// Takes over both descriptors.
  Channel(int input, int output);
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  /// Never waits, and is safe on any thread. A message is dropped once the other end has gone. If there is no memory
  /// for it, the channel finishes.
  void send(Message message) noexcept;
  /// Waits for a whole message; empty once the other end has finished. For one thread. Throws Error.
  [[nodiscard]] std::optional<Message> receive();
  /// Sends what is waiting, and then tells the other end that no more will come.
  void finish();

 private:
  /// The unsent messages of one id.
  struct Queue {
    std::deque<Message> messages;
    std::size_t sentBytes = 0;  // of the first
  };

  void sendFrames();
  /// Waits for one; empty once all are sent and the channel is finished.
  [[nodiscard]] std::optional<std::string> nextFrame();

  int m_input;
  int m_output;
  std::map<std::uint64_t, std::string> m_unfinished;  // what has arrived of each id's current message

  std::mutex m_mutex;
  std::condition_variable m_changed;
  std::map<std::uint64_t, Queue> m_queues;
  std::deque<std::uint64_t> m_turns;  // the id of each queue, the next to send first
  bool m_isFinished = false;
  std::thread m_sender;
};

}  // namespace tdscope
