#pragma once
#include <chrono>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <thread>

#include "core/base/pipe.h"
#include "core/remote/wire/frames.h"
#include "core/remote/wire/send_window.h"

namespace tdscope {

/// Messages in both directions over a pair of descriptors. A message is cut into frames, and the frames of different
/// ids take turns, so that a large answer does not hold up a small one. Messages of one id keep their order.
class Channel {
 public:
  static constexpr std::size_t kMostMessageBytes = kGiB;

  /// Each end gives a sign of life twice a second. The other counts as gone after `patience` without one; 0 is never.
  Channel(Descriptor input, Descriptor output, std::chrono::seconds patience = {});
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  /// Drops what is unsent, and never waits for the other end.
  ~Channel();

  // These four never wait, and are safe on any thread.

  /// A message is dropped once the other end has gone. If there is no memory for it, the channel finishes.
  void send(Message message) noexcept;
  /// Drops what is unsent under this id, even the rest of a message that has been begun.
  void withdraw(std::uint64_t id);
  /// Sends what is waiting, and then tells the other end that no more will come.
  void finish();
  /// Stops sending and receiving at once.
  void cut();

  /// Waits for a whole message; empty once the other end has finished. One thread must keep calling it, since it also
  /// takes the receipts that let sending go on. Throws Error.
  [[nodiscard]] std::optional<Message> receive();

 private:
  /// The unsent messages of one id.
  struct Queue {
    std::deque<Message> messages;
    std::size_t sentBytes = 0;  // of the first
  };

  void sendFrames();
  /// Waits for one; empty once all are sent and the channel is finished.
  [[nodiscard]] std::optional<std::string> nextFrame();
  /// Both are false if the other end has gone, or the channel is cut.
  [[nodiscard]] bool readWhole(std::span<char> out);
  [[nodiscard]] bool writeWhole(std::string_view bytes);

  Descriptor m_input;
  Descriptor m_output;
  std::chrono::seconds m_patience;
  Pipe m_cutSignal;  // its write end is closed to wake whoever waits
  FramePacker m_packer;
  MessageAssembler m_assembler{kMostMessageBytes};

  std::mutex m_mutex;
  std::condition_variable m_changed;
  std::map<std::uint64_t, Queue> m_queues;
  std::deque<std::uint64_t> m_turns;  // the id of each queue, the next to send first
  SendWindow m_window;
  std::uint64_t m_receiptsOwed = 0;
  bool m_isFinished = false;
  std::thread m_sender;
};

}  // namespace tdscope
