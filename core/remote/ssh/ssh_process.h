#pragma once
#include <chrono>
#include <mutex>
#include <optional>
#include <thread>

#include "core/base/child_process.h"
#include "core/base/error.h"
#include "core/base/pipe.h"
#include "core/remote/ssh/askpass.h"

namespace tdscope {

/// The user's own ssh, running one command on a host. It is talked to in lines until a channel takes over.
class SshProcess {
 public:
  /// `command` is shell text for the far side. Throws Error.
  SshProcess(const Remote& remote, const std::string& command, const LoginHelp& help);

  // Both block, pass on ssh's prompts meanwhile, and throw Cancelled, or Error once ssh has ended.
  void write(std::string_view bytes, const Job& job);
  [[nodiscard]] std::string readLine(const Job& job);

  /// Ends the login, and gives away ssh's output and input.
  [[nodiscard]] Pipe takeStreams();
  /// The last few lines that ssh or the far side has written to standard error, as one.
  [[nodiscard]] std::string lastWords() const;
  /// For a command that has finished. ssh may have to stay, for sessions that share its connection.
  void letGo() { m_child->letGo(); }

 private:
  void awaitReady(const Descriptor& stream, short event, const Job& job);
  void keepErrors(const std::stop_token& stop, const Descriptor& errors);
  void tellNewErrors();
  [[nodiscard]] Error hasEnded(const Job& job);

  Host m_host;
  LoginHelp m_help;
  std::optional<AskpassListener> m_askpass;
  Descriptor m_toSsh;
  Descriptor m_fromSsh;

  mutable std::mutex m_mutex;
  std::string m_errors;  // the end of them
  std::size_t m_untoldBytes = 0;
  bool m_errorsHaveEnded = false;
  std::jthread m_errorKeeper;
  std::optional<ChildProcess> m_child;  // last, so that its end ends the thread
};

}  // namespace tdscope
