#pragma once
#include "core/service/service.h"
#include "core/service/wire/channel.h"

namespace tdscope {

/// Passes each request to whoever runs serve() at the other end of a channel. Once that connection has ended, every
/// request fails with an Error.
class RemoteService final : public Service {
 public:
  explicit RemoteService(std::shared_ptr<Channel> channel);
  /// Waits until the server has released everything, and finished.
  ~RemoteService() override;

  std::any exchange(const Question& question, const Job& job, const OnAnyDraft& onDraft) override;

 private:
  class Inbox;

  void sortArrivals();

  std::shared_ptr<Channel> m_channel;
  std::mutex m_mutex;
  std::uint64_t m_lastId = 0;
  std::map<std::uint64_t, Inbox*> m_inboxes;  // of the requests under way
  bool m_hasEnded = false;
  std::exception_ptr m_fault;  // what ended the connection, unless the server did
  std::thread m_receiver;
};

}  // namespace tdscope
