#include "core/remote/wire/remote_service.h"

#include <utility>

#include "core/remote/wire/protocol.h"
#include "core/serial/archive.h"
#include "core/service/handlers/request_kind.h"

namespace tdscope {
namespace {

/// What a client's handle holds: the duty to tell the server when it is done with it.
class SharedSnapshot {
 public:
  SharedSnapshot(const std::shared_ptr<Channel>& channel, std::uint64_t id) : m_channel(channel), m_id(id) {}
  SharedSnapshot(const SharedSnapshot&) = delete;
  SharedSnapshot& operator=(const SharedSnapshot&) = delete;
  ~SharedSnapshot() {
    if (const auto channel = m_channel.lock()) channel->send({MessageKind::Release, m_id});
  }

  [[nodiscard]] bool isFrom(const std::shared_ptr<Channel>& channel) const { return m_channel.lock() == channel; }

 private:
  std::weak_ptr<Channel> m_channel;
  std::uint64_t m_id;
};

class ClientHandles final : public HandleTable {
 public:
  explicit ClientHandles(std::shared_ptr<Channel> channel) : m_channel(std::move(channel)) {}

  void noteSent(const Handle& handle) override {
    // Another server may have given the same id to something else.
    if (!handle.held<SharedSnapshot>().isFrom(m_channel)) throw Handle::notHeld();
  }

  Handle received(std::uint64_t id) override { return {id, std::make_shared<const SharedSnapshot>(m_channel, id)}; }

 private:
  std::shared_ptr<Channel> m_channel;
};

}  // namespace

/// Gives a request its id, and collects what the server sends under that id.
class RemoteService::Inbox {
 public:
  explicit Inbox(RemoteService& service) : m_service(service) {
    const std::lock_guard lock(service.m_mutex);
    m_id = ++service.m_lastId;
    service.m_inboxes[m_id] = this;
  }
  Inbox(const Inbox&) = delete;
  Inbox& operator=(const Inbox&) = delete;
  ~Inbox() {
    const std::lock_guard lock(m_service.m_mutex);
    m_service.m_inboxes.erase(m_id);
    for (const Message& message : m_messages) m_service.m_waitingBytes -= heldBytes(message);
  }

  [[nodiscard]] std::uint64_t id() const { return m_id; }

  /// Waits. Throws Error once the connection has ended, and Cancelled once `stop` is asked for.
  [[nodiscard]] Message next(const std::stop_token& stop) {
    std::unique_lock lock(m_service.m_mutex);
    if (!m_changed.wait(lock, stop, [this] { return !m_messages.empty() || m_service.m_hasEnded; })) throw Cancelled();
    if (m_messages.empty()) {
      const std::string& fault = m_service.m_fault;
      throw Error(ErrorKind::Disconnected, "the connection was lost" + (fault.empty() ? "" : ": " + fault));
    }
    Message message = std::move(m_messages.front());
    m_messages.pop_front();
    m_service.m_waitingBytes -= heldBytes(message);
    return message;
  }

  // For these, the caller holds the service's mutex.
  void add(Message message) {
    m_service.m_waitingBytes += heldBytes(message);
    if (m_service.m_waitingBytes > 2 * Channel::kMostMessageBytes)
      throw Error(ErrorKind::Refused, "far more has come than was asked for");
    m_messages.push_back(std::move(message));
    wake();
  }
  void wake() { m_changed.notify_one(); }

 private:
  static std::size_t heldBytes(const Message& message) { return sizeof message + message.payload.capacity(); }

  RemoteService& m_service;
  std::uint64_t m_id = 0;
  std::deque<Message> m_messages;
  std::condition_variable_any m_changed;
};

RemoteService::RemoteService(std::shared_ptr<Channel> channel, std::function<void()> onLost)
    : m_channel(std::move(channel)), m_onLost(std::move(onLost)), m_receiver(&RemoteService::sortArrivals, this) {}

RemoteService::~RemoteService() {
  finish();
  m_receiver.join();
}

bool RemoteService::finish() {
  constexpr std::chrono::seconds kPatience{2};
  std::unique_lock lock(m_mutex);
  const bool wasConnected = !m_hasEnded;
  if (std::exchange(m_isFinishing, true)) return false;
  m_channel->finish();
  const bool hasEnded = m_ended.wait_for(lock, kPatience, [this] { return m_hasEnded; });
  m_channel->cut();
  return wasConnected && hasEnded;
}

bool RemoteService::isConnected() const {
  const std::lock_guard lock(m_mutex);
  return !m_hasEnded;
}

void RemoteService::sortArrivals() {
  std::string fault;
  try {
    while (std::optional<Message> message = m_channel->receive()) {
      const std::lock_guard lock(m_mutex);
      if (const auto inbox = m_inboxes.find(message->id); inbox != m_inboxes.end())
        inbox->second->add(std::move(*message));
    }
  } catch (const std::exception& error) {
    fault = error.what();
  }
  m_channel->cut();
  std::unique_lock lock(m_mutex);
  m_hasEnded = true;
  m_fault = fault;
  for (const auto& [id, inbox] : m_inboxes) inbox->wake();
  m_ended.notify_all();
  const bool isLost = !m_isFinishing;
  lock.unlock();
  if (isLost && m_onLost) m_onLost();
}

std::any RemoteService::exchange(const Question& question, const Job& job, const OnAnyDraft& onDraft) {
  job.checkpoint();
  const std::size_t number = kindNumberOf(question.request);
  const RequestKind& kind = requestKinds()[number];
  if (job.scans().runner != nullptr)
    throw Error(ErrorKind::Argument, "an executor can scan only a dataset that is opened on this machine");
  ClientHandles handles(m_channel);
  ArchiveWriter writer(&handles);
  writer.write(RequestHead{static_cast<std::uint32_t>(number), question.about, job.priority(), onDraft != nullptr,
                           job.scans().options, job.scans().listener != nullptr});
  kind.request.write(writer, question.request);

  Inbox inbox(*this);
  m_channel->send({MessageKind::Request, inbox.id(), writer.finish()});
  // A cancelled request that may make something still ends with the server's word, so that the caller knows whether it
  // did.
  std::stop_source abandoning;
  const std::stop_token answerStop = abandoning.get_token();
  const bool abandons = kind.isReadOnly && job.scans().options.shards == 0;  // a cluster's jobs have to be cancelled
  const std::stop_callback cancel(job.stopToken(), [&] {
    m_channel->send({abandons ? MessageKind::Abandon : MessageKind::Cancel, inbox.id()});
    if (abandons) abandoning.request_stop();
  });

  std::int64_t stepsDone = 0;
  while (true) {
    Message message = inbox.next(answerStop);
    ArchiveReader reader(message.payload, &handles);
    if (message.kind == MessageKind::Answer) return kind.answer.read(reader);
    if (message.kind == MessageKind::Failure) reader.read<SentFailure>().rethrow();
    if (message.kind == MessageKind::Draft && onDraft) onDraft(kind.draft.read(reader));
    if (message.kind == MessageKind::News) job.tell(reader.read<ScanNews>());
    if (message.kind == MessageKind::Progress) {
      const std::int64_t steps = std::clamp(reader.read<std::int64_t>(), stepsDone, kProgressSteps);
      job.advance(steps - stepsDone, kProgressSteps);
      stepsDone = steps;
    }
  }
}

}  // namespace tdscope
