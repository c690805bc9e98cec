#include "core/remote/wire/channel.h"

#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <utility>

#include "core/base/error.h"
#include "core/base/text.h"

namespace tdscope {

Channel::Channel(Descriptor input, Descriptor output, std::chrono::seconds patience)
    : m_input(std::move(input)), m_output(std::move(output)), m_patience(patience) {
  m_output.neverBlock();
  m_sender = std::thread(&Channel::sendFrames, this);
}

Channel::~Channel() {
  cut();
  m_sender.join();
}

void Channel::send(Message message) noexcept {
  const std::lock_guard lock(m_mutex);
  if (m_isFinished) return;
  try {
    Queue& queue = m_queues[message.id];
    queue.messages.push_back(std::move(message));
    if (queue.messages.size() == 1) m_turns.push_back(queue.messages.back().id);
  } catch (const std::bad_alloc&) {
    m_isFinished = true;  // or the other end would wait for this message for ever
  }
  m_changed.notify_one();
}

void Channel::withdraw(std::uint64_t id) {
  const std::lock_guard lock(m_mutex);
  m_queues.erase(id);
  std::erase(m_turns, id);
}

void Channel::finish() {
  const std::lock_guard lock(m_mutex);
  m_isFinished = true;
  m_changed.notify_one();
}

void Channel::cut() {
  const std::lock_guard lock(m_mutex);
  m_isFinished = true;
  m_turns.clear();
  m_cutSignal.writeEnd.close();
  m_changed.notify_one();
}

std::optional<std::string> Channel::nextFrame() {
  constexpr std::chrono::milliseconds kHeartbeat{500};
  std::unique_lock lock(m_mutex);
  // Once it is finished, the other end may be no longer listened to, and then no receipt would come.
  const auto maySend = [this] { return !m_turns.empty() && (m_window.hasRoom() || m_isFinished); };
  m_changed.wait_for(lock, kHeartbeat, [&] { return m_isFinished || m_receiptsOwed > 0 || maySend(); });
  if (m_isFinished && m_turns.empty()) return std::nullopt;
  if (m_receiptsOwed > 0 || !maySend()) return m_packer.pack({.id = std::exchange(m_receiptsOwed, 0)}, {});

  const std::uint64_t id = m_turns.front();
  m_turns.pop_front();
  Queue& queue = m_queues.at(id);
  const Message& message = queue.messages.front();
  const std::string piece = message.payload.substr(queue.sentBytes, kMostFrameBytes);
  const bool starts = queue.sentBytes == 0;
  queue.sentBytes += piece.size();
  const bool ends = queue.sentBytes == message.payload.size();
  const FrameHeader header{.id = id, .kind = message.kind, .startsMessage = starts, .endsMessage = ends};
  if (ends) {
    queue.messages.pop_front();
    queue.sentBytes = 0;
  }
  if (queue.messages.empty()) {
    m_queues.erase(id);
  } else {
    m_turns.push_back(id);
  }

  lock.unlock();
  std::string frame = m_packer.pack(header, piece);
  lock.lock();
  m_window.noteSent(std::ssize(frame), SendWindow::Clock::now());
  return frame;
}

void Channel::sendFrames() {
  const BrokenPipeGuard guard;
  try {
    while (const std::optional<std::string> frame = nextFrame()) {
      if (!writeWhole(*frame)) break;
    }
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the other end sees the connection end
  }
  finish();
  m_output.close();
}

bool Channel::writeWhole(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(m_output.get(), bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR && errno != EAGAIN) return false;
    if (count > 0) {
      bytes.remove_prefix(static_cast<std::size_t>(count));
      continue;
    }
    std::array<pollfd, 2> awaited{{{m_output.get(), POLLOUT, 0}, {m_cutSignal.readEnd.get(), POLLIN, 0}}};
    if (::poll(awaited.data(), awaited.size(), -1) > 0 && awaited[1].revents != 0) return false;
  }
  return true;
}

bool Channel::readWhole(std::span<char> out) {
  // Counted second by second, so that the time for which this process was suspended is not held against the other.
  std::chrono::seconds silence{0};
  while (!out.empty()) {
    std::array<pollfd, 2> awaited{{{m_input.get(), POLLIN, 0}, {m_cutSignal.readEnd.get(), POLLIN, 0}}};
    const int ready = ::poll(awaited.data(), awaited.size(), 1000);
    if (ready == 0 && ++silence == m_patience) {
      throw Error(ErrorKind::Disconnected,
                  "nothing has come for " + formatCount(m_patience.count(), "second", "seconds"));
    }
    if (ready <= 0) continue;
    if (awaited[1].revents != 0) return false;
    const ssize_t count = ::read(m_input.get(), out.data(), out.size());
    if (count < 0 && (errno == EINTR || errno == EAGAIN)) continue;
    if (count <= 0) return false;
    out = out.subspan(static_cast<std::size_t>(count));
    silence = {};
  }
  return true;
}

std::optional<Message> Channel::receive() {
  FrameHeader header;
  std::string body;
  while (readWhole({reinterpret_cast<char*>(&header), sizeof header})) {
    MessageAssembler::check(header);
    body.resize(header.byteSize);
    if (!readWhole(body)) break;
    std::unique_lock lock(m_mutex);
    if (header.kind == MessageKind::Receipt) {
      m_window.noteArrived(header.id, SendWindow::Clock::now());
    } else {
      ++m_receiptsOwed;
    }
    lock.unlock();
    m_changed.notify_one();
    if (header.kind == MessageKind::Receipt) continue;
    if (std::optional<Message> message = m_assembler.add(header, body)) return message;
  }
  return std::nullopt;
}

}  // namespace tdscope
