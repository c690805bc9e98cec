#include "core/remote/ssh/ssh_service.h"

#include "core/remote/ssh/start_server.h"
#include "core/remote/wire/remote_service.h"

namespace tdscope {
namespace {

class SshService final : public Service {
 public:
  SshService(Remote remote, std::unique_ptr<SshProcess> ssh, std::function<void()> onLost)
      : m_remote(std::move(remote)), m_ssh(std::move(ssh)), m_client(channelOf(*m_ssh), std::move(onLost)) {}
  SshService(const SshService&) = delete;
  SshService& operator=(const SshService&) = delete;
  ~SshService() override {
    if (m_client.finish()) m_ssh->letGo();
  }

  [[nodiscard]] const Remote* remote() const override { return &m_remote; }
  [[nodiscard]] bool isConnected() const override { return m_client.isConnected(); }

  std::any exchange(const Question& question, const Job& job, const OnAnyDraft& onDraft) override {
    try {
      return m_client.exchange(question, job, onDraft);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::Disconnected)
        throw Error(error.kind(), error.cause(), addressOf(error.file()), error.key());
      job.checkpoint();  // Ctrl-C reaches ssh too
      const std::string words = m_ssh->lastWords();
      throw Error(error.kind(), error.cause() + (words.empty() ? "" : " (" + words + ")"), m_remote.host.label());
    }
  }

 private:
  static std::shared_ptr<Channel> channelOf(SshProcess& ssh) {
    // A link that dies in silence, as when a laptop leaves its network, would hold TCP for many minutes.
    constexpr std::chrono::seconds kPatience{20};
    Pipe streams = ssh.takeStreams();
    return std::make_shared<Channel>(std::move(streams.readEnd), std::move(streams.writeEnd), kPatience);
  }

  Remote m_remote;
  std::unique_ptr<SshProcess> m_ssh;
  RemoteService m_client;
};

}  // namespace

ServicePtr logIn(const Remote& remote, const LoginHelp& help, const Job& job) {
  return std::make_shared<SshService>(remote, startServer(remote, help, job), help.lost);
}

}  // namespace tdscope
