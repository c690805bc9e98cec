#include "core/remote/wire/server.h"

#include <chrono>
#include <future>
#include <list>

#include "core/remote/wire/protocol.h"
#include "core/serial/archive.h"
#include "core/service/handlers/request_kind.h"

namespace tdscope {
namespace {

/// What the client holds. A handle that was sent twice is here twice, and is released twice.
class ServerHandles final : public HandleTable {
 public:
  void noteSent(const Handle& handle) override {
    const std::lock_guard lock(m_mutex);
    m_handles.emplace(handle.id(), handle);
  }

  Handle received(std::uint64_t id) override {
    const std::lock_guard lock(m_mutex);
    const auto found = m_handles.find(id);
    if (found == m_handles.end()) throw Handle::notHeld();
    return found->second;
  }

  /// May wait on a disk, though not while it keeps others waiting.
  void release(std::uint64_t id) {
    std::unique_lock lock(m_mutex);
    const auto released = m_handles.extract(id);
    lock.unlock();
  }

 private:
  std::mutex m_mutex;
  std::unordered_multimap<std::uint64_t, Handle> m_handles;
};

/// Passes each new step, and now and then the same one, so that a client shows a long job before its first step is
/// done.
class ProgressFilter {
 public:
  bool passes(std::int64_t steps) {
    constexpr std::chrono::milliseconds kLongestSilence{250};
    const auto now = std::chrono::steady_clock::now();
    const std::lock_guard lock(m_mutex);
    if (steps <= m_steps && now < m_lastPassed + kLongestSilence) return false;
    m_steps = std::max(m_steps, steps);
    m_lastPassed = now;
    return true;
  }

 private:
  std::mutex m_mutex;
  std::int64_t m_steps = 0;
  std::chrono::steady_clock::time_point m_lastPassed = std::chrono::steady_clock::now();
};

class Session {
 public:
  Session(Service& service, Channel& channel) : m_service(service), m_channel(channel) {}
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() {
    for (const Task& task : m_tasks) task.stop.request_stop();
  }

  void take(Message message) {
    m_tasks.remove_if(
        [](const Task& task) { return task.done.wait_for(std::chrono::seconds(0)) == std::future_status::ready; });
    const std::uint64_t id = message.id;
    if (message.kind == MessageKind::Request) {
      start(id, std::move(message.payload));
    } else if (message.kind == MessageKind::Cancel) {
      cancel(id);
    } else if (message.kind == MessageKind::Abandon) {
      cancel(id);
      m_channel.withdraw(id);
      send(MessageKind::Failure, id, SentFailure{SentFailure::Type::Cancelled});  // it ends a message that was begun
    } else if (message.kind == MessageKind::Release && m_tasks.size() >= kMostTasks) {
      m_handles.release(id);
    } else if (message.kind == MessageKind::Release) {
      m_tasks.push_back({.done = std::async(std::launch::async, [this, id] { m_handles.release(id); })});
    } else {
      throw Error(ErrorKind::Format, "the client sent a message that only a server may send");
    }
  }

 private:
  /// Far more than a client's scheduler has threads to ask with.
  static constexpr std::size_t kMostTasks = 512;

  /// Runs on a thread of its own.
  struct Task {
    std::optional<std::uint64_t> request;
    std::stop_source stop;
    std::future<void> done;  // destroying it waits
  };

  void start(std::uint64_t id, std::string payload) {
    const std::stop_source stop;
    try {
      if (m_tasks.size() >= kMostTasks) throw Error(ErrorKind::Refused, "too many requests are under way at once");
      m_tasks.push_back(
          {id, stop, std::async(std::launch::async, &Session::answer, this, id, std::move(payload), stop.get_token())});
    } catch (const std::runtime_error&) {
      sendCurrentFailure(id);
    }
  }

  void cancel(std::uint64_t id) {
    for (const Task& task : m_tasks) {
      if (task.request == id) task.stop.request_stop();
    }
  }

  void answer(std::uint64_t id, std::string payload, std::stop_token stop) {
    try {
      ArchiveReader reader(payload, &m_handles);
      const auto head = reader.read<RequestHead>();
      if (head.kind >= requestKinds().size()) throw Error(ErrorKind::Format, "there is no such kind of request");
      const RequestKind& kind = requestKinds()[head.kind];

      ProgressFilter filter;
      const auto sendProgress = [&](double fraction) {
        const auto steps = static_cast<std::int64_t>(fraction * kProgressSteps);
        if (filter.passes(steps)) send(MessageKind::Progress, id, steps);
      };
      OnAnyDraft sendDraft;
      if (head.wantsDrafts) {
        sendDraft = [&](const std::any& draft) {
          const std::any smaller = kind.previewOf(draft);
          sendAny(MessageKind::Draft, id, kind.draft, smaller.has_value() ? smaller : draft);
        };
      }

      ScanSetting scans{head.scans};
      if (head.wantsNews) scans.listener = [&](const ScanNews& news) { send(MessageKind::News, id, news); };
      const Job job = Job(std::move(stop), sendProgress, head.priority).with(std::move(scans));
      const std::any result = m_service.exchange({head.about, kind.request.read(reader)}, job, sendDraft);
      if (kind.isReadOnly) job.checkpoint();
      if (const std::any preview = head.wantsDrafts ? kind.previewOf(result) : std::any(); preview.has_value())
        sendAny(MessageKind::Draft, id, kind.draft, preview);
      sendAny(MessageKind::Answer, id, kind.answer, result);
    } catch (const std::exception&) {
      sendCurrentFailure(id);
    }
  }

  void sendCurrentFailure(std::uint64_t id) {
    try {
      send(MessageKind::Failure, id, SentFailure::ofCurrentException());
    } catch (const std::bad_alloc&) {
      m_channel.finish();  // the only way left to tell the client that no answer will come
    }
  }

  template <typename Value>
  void send(MessageKind kind, std::uint64_t id, const Value& value) {
    ArchiveWriter writer(&m_handles);
    writer.write(value);
    m_channel.send({kind, id, writer.finish()});
  }

  void sendAny(MessageKind kind, std::uint64_t id, Codec codec, const std::any& value) {
    ArchiveWriter writer(&m_handles);
    codec.write(writer, value);
    m_channel.send({kind, id, writer.finish()});
  }

  Service& m_service;
  Channel& m_channel;
  ServerHandles m_handles;
  std::list<Task> m_tasks;  // last, so that they end before what they use
};

}  // namespace

void serve(Service& service, Channel& channel) {
  Session session(service, channel);
  while (std::optional<Message> message = channel.receive()) session.take(std::move(*message));
}

}  // namespace tdscope
