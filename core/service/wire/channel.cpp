#include "core/service/wire/channel.h"

#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <span>

#include "core/base/error.h"
#include "core/base/text.h"

namespace tdscope {
namespace {

struct FrameHeader {
  std::uint64_t id = 0;
  std::uint32_t byteSize = 0;
  std::uint16_t kind = 0;
  std::uint16_t endsMessage = 0;
};
static_assert(std::has_unique_object_representations_v<FrameHeader>, "it is sent as it lies in memory");

/// False if the input ends first.
bool readWhole(int descriptor, std::span<char> out) {
  while (!out.empty()) {
    const ssize_t count = ::read(descriptor, out.data(), out.size());
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw systemError(errno, "be read", "the connection");
    if (count == 0) return false;
    out = out.subspan(static_cast<std::size_t>(count));
  }
  return true;
}

bool writeWhole(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return false;
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

}  // namespace

Channel::Channel(int input, int output) : m_input(input), m_output(output) {
  try {
    m_sender = std::thread(&Channel::sendFrames, this);
  } catch (const std::exception&) {
    ::close(m_input);
    ::close(m_output);
    throw;
  }
}

Channel::~Channel() {
  finish();
  // Closed first: the sender may be waiting for the other end to read, which may be waiting for us to.
  ::close(m_input);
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

void Channel::finish() {
  const std::lock_guard lock(m_mutex);
  m_isFinished = true;
  m_changed.notify_one();
}

std::optional<std::string> Channel::nextFrame() {
  std::unique_lock lock(m_mutex);
  m_changed.wait(lock, [this] { return m_isFinished || !m_turns.empty(); });
  if (m_turns.empty()) return std::nullopt;
  const std::uint64_t id = m_turns.front();
  m_turns.pop_front();

  Queue& queue = m_queues.at(id);
  const Message& message = queue.messages.front();
  const std::string_view piece = std::string_view(message.payload).substr(queue.sentBytes, kMostFrameBytes);
  queue.sentBytes += piece.size();
  const bool endsMessage = queue.sentBytes == message.payload.size();
  const FrameHeader header{id, static_cast<std::uint32_t>(piece.size()), static_cast<std::uint16_t>(message.kind),
                           endsMessage};
  std::string frame(reinterpret_cast<const char*>(&header), sizeof header);
  frame += piece;

  if (endsMessage) {
    queue.messages.pop_front();
    queue.sentBytes = 0;
  }
  if (queue.messages.empty()) {
    m_queues.erase(id);
  } else {
    m_turns.push_back(id);
  }
  return frame;
}

void Channel::sendFrames() {
  // So that writing to a peer that has gone fails, and does not end the process.
  sigset_t brokenPipe;
  sigemptyset(&brokenPipe);
  sigaddset(&brokenPipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &brokenPipe, nullptr);

  try {
    while (const std::optional<std::string> frame = nextFrame()) {
      if (!writeWhole(m_output, *frame)) break;
    }
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the other end sees the connection end
  }
  finish();
  ::close(m_output);
}

std::optional<Message> Channel::receive() {
  FrameHeader header;
  while (readWhole(m_input, {reinterpret_cast<char*>(&header), sizeof header})) {
    if (header.kind > static_cast<std::uint16_t>(MessageKind::Failure) || header.byteSize > kMostFrameBytes)
      throw Error(ErrorKind::Format, "the other end sent something that is not a frame");
    std::string& payload = m_unfinished[header.id];
    if (payload.size() + header.byteSize > kMostMessageBytes)
      throw Error(ErrorKind::Refused, "a message is past the limit of " + formatBytes(kMostMessageBytes));
    payload.resize(payload.size() + header.byteSize);
    if (!readWhole(m_input, std::span(payload).last(header.byteSize))) break;
    if (header.endsMessage != 0)
      return Message{static_cast<MessageKind>(header.kind), header.id,
                     std::move(m_unfinished.extract(header.id).mapped())};
  }
  return std::nullopt;
}

}  // namespace tdscope
