#pragma once
#include "core/remote/wire/channel.h"
#include "core/service/service.h"

namespace tdscope {

/// Passes each request to whoever runs serve() at the other end of a channel. Once that connection has ended, every
/// request fails with an Error.
class RemoteService final : public Service {
 public:
  /// `onLost` is called, on a thread of the service's own, if the connection ends before finish() is.
  explicit RemoteService(std::shared_ptr<Channel> channel, std::function<void()> onLost = {});
  ~RemoteService() override;

  /// Tells the server that nothing more will be asked, and waits a moment for it to release everything and end. Returns
  /// whether it did.
  bool finish();
  [[nodiscard]] bool isConnected() const override;

  std::any exchange(const Question& question, const Job& job, const OnAnyDraft& onDraft) override;

 private:
  class Inbox;

  void sortArrivals();

  std::shared_ptr<Channel> m_channel;
  std::function<void()> m_onLost;
  mutable std::mutex m_mutex;
  std::condition_variable m_ended;
  std::uint64_t m_lastId = 0;
  std::map<std::uint64_t, Inbox*> m_inboxes;  // of the requests under way
  std::size_t m_waitingBytes = 0;             // in all of them
  bool m_isFinishing = false;
  bool m_hasEnded = false;
  std::string m_fault;  // what ended the connection, unless the server did
  std::thread m_receiver;
};

}  // namespace tdscope
