#include "core/base/child_process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <utility>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/platform/process.h"

namespace tdscope {
namespace {

class Pipe {
 public:
  Pipe() {
    if (!platform::makePipe(m_ends)) throw systemError(errno, "make a pipe");
  }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() {
    closeWriteEnd();
    ::close(m_ends[0]);
  }
  [[nodiscard]] int readEnd() const { return m_ends[0]; }
  [[nodiscard]] int writeEnd() const { return m_ends[1]; }
  void closeWriteEnd() {
    if (m_ends[1] >= 0) ::close(std::exchange(m_ends[1], -1));
  }

 private:
  std::array<int, 2> m_ends{};
};

/// The leader of a process group of its own, all of which is killed unless wait() has seen it end.
class Child {
 public:
  Child(const std::vector<std::string>& command, const std::vector<std::string>& settings, const Pipe& out,
        const Pipe& errors) {
    std::vector<char*> arguments;
    for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
    arguments.push_back(nullptr);
    std::vector<char*> environment;  // of two with one name, the first counts
    for (const std::string& setting : settings) environment.push_back(const_cast<char*>(setting.c_str()));
    for (char** inherited = environ; *inherited != nullptr; ++inherited) environment.push_back(*inherited);
    environment.push_back(nullptr);

    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    ::posix_spawn_file_actions_adddup2(&actions, out.writeEnd(), STDOUT_FILENO);
    ::posix_spawn_file_actions_adddup2(&actions, errors.writeEnd(), STDERR_FILENO);
    // Our own programs block and ignore some signals. The child must not, or it would outlive a closed pipe.
    posix_spawnattr_t attributes;
    ::posix_spawnattr_init(&attributes);
    sigset_t signals;
    ::sigemptyset(&signals);
    ::posix_spawnattr_setsigmask(&attributes, &signals);
    ::sigfillset(&signals);
    ::posix_spawnattr_setsigdefault(&attributes, &signals);
    ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    const int code = ::posix_spawn(&m_id, arguments[0], &actions, &attributes, arguments.data(), environment.data());
    ::posix_spawnattr_destroy(&attributes);
    ::posix_spawn_file_actions_destroy(&actions);
    if (code != 0) throw systemError(code, "be started", command.front());
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    if (m_id == 0) return;
    ::kill(-m_id, SIGKILL);
    (void)wait();
  }

  [[nodiscard]] int wait() {
    int status = 0;
    while (::waitpid(m_id, &status, 0) < 0 && errno == EINTR) continue;
    m_id = 0;
    return status;
  }

 private:
  pid_t m_id = 0;
};

}  // namespace

std::string runChild(const std::vector<std::string>& command, const std::vector<std::string>& settings, const Job& job,
                     const std::function<void(std::string_view)>& output) {
  constexpr int kPollMilliseconds = 50;
  constexpr std::size_t kErrorsKept = 4096;
  Pipe out;
  Pipe errors;
  Child child(command, settings, out, errors);
  out.closeWriteEnd();
  errors.closeWriteEnd();
  std::string errorText;
  std::array<pollfd, 2> streams{{{out.readEnd(), POLLIN, 0}, {errors.readEnd(), POLLIN, 0}}};
  while (streams[0].fd >= 0 || streams[1].fd >= 0) {
    job.checkpoint();
    if (::poll(streams.data(), streams.size(), kPollMilliseconds) <= 0) continue;
    for (pollfd& stream : streams) {
      std::array<char, 16384> buffer{};
      const ssize_t count = stream.revents != 0 ? ::read(stream.fd, buffer.data(), buffer.size()) : -1;
      if (count == 0) stream.fd = -1;
      if (count <= 0) continue;
      const std::string_view text(buffer.data(), static_cast<std::size_t>(count));
      if (stream.fd == out.readEnd()) {
        output(text);
      } else {
        errorText += text;
      }
    }
    if (errorText.size() > kErrorsKept) errorText.erase(0, errorText.size() - kErrorsKept);
  }
  const int status = child.wait();
  if (status == 0) return {};
  const std::string_view lastLine = trim(errorText).empty() ? "" : split(trim(errorText), '\n').back();
  return (WIFSIGNALED(status)
              ? fmt::format("was ended by signal {} ({})", WTERMSIG(status), ::strsignal(WTERMSIG(status)))
              : fmt::format("failed with status {}", WEXITSTATUS(status))) +
         (lastLine.empty() ? "" : fmt::format(": {}", lastLine));
}

}  // namespace tdscope
