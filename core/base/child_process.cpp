#include "core/base/child_process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <thread>
#include <utility>

#include "core/base/error.h"
#include "core/base/pipe.h"
#include "core/base/text.h"

namespace tdscope {

ChildProcess::ChildProcess(const Setup& setup) : m_sharesTerminal(setup.sharesTerminal) {
  std::vector<char*> arguments;
  for (const std::string& word : setup.command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  std::vector<char*> environment;
  for (const std::string& setting : setup.settings) {
    if (setting.find('=') != std::string::npos) environment.push_back(const_cast<char*>(setting.c_str()));
  }
  for (char** inherited = environ; *inherited != nullptr; ++inherited) {
    // Of two with one name, a shell would keep the last and most programs the first.
    const auto replaces = [old = std::string_view(*inherited)](const std::string& setting) {
      return old.starts_with(setting.substr(0, std::min(setting.find('='), setting.size()) + 1));
    };
    if (std::ranges::none_of(setup.settings, replaces)) environment.push_back(*inherited);
  }
  environment.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  if (setup.input >= 0) {
    ::posix_spawn_file_actions_adddup2(&actions, setup.input, STDIN_FILENO);
  } else {
    ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  }
  ::posix_spawn_file_actions_adddup2(&actions, setup.output, STDOUT_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, setup.errors, STDERR_FILENO);
  // Our own programs block and ignore some signals. The child must not, or it would outlive a closed pipe.
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  ::posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  if (m_sharesTerminal) sigdelset(&signals, SIGHUP);  // so that nohup covers it too
  ::posix_spawnattr_setsigdefault(&attributes, &signals);
  ::posix_spawnattr_setflags(
      &attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | (m_sharesTerminal ? 0 : POSIX_SPAWN_SETSID));
  const int code = ::posix_spawnp(&m_id, arguments[0], &actions, &attributes, arguments.data(), environment.data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  if (code != 0) throw systemError(code, "be started", setup.command.front());
}

ChildProcess::~ChildProcess() {
  if (m_id == 0) return;
  if (m_sharesTerminal) {
    // It gets a moment to turn the terminal's echo on again.
    ::kill(m_id, SIGTERM);
    for (int tries = 0; tries < 100; ++tries) {
      if (::waitpid(m_id, nullptr, WNOHANG) != 0) return;
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
  }
  ::kill(m_sharesTerminal ? m_id : -m_id, SIGKILL);
  (void)wait();
}

int ChildProcess::wait() {
  int status = 0;
  while (::waitpid(m_id, &status, 0) < 0 && errno == EINTR) continue;
  m_id = 0;
  return status;
}

bool ChildProcess::hasEnded() {
  if (m_id != 0 && ::waitpid(m_id, nullptr, WNOHANG) != 0) m_id = 0;
  return m_id == 0;
}

void ChildProcess::letGo() noexcept {
  try {
    std::thread([id = std::exchange(m_id, 0)] { ::waitpid(id, nullptr, 0); }).detach();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it is then reaped when this process ends
  }
}

std::string runChild(const std::vector<std::string>& command, const std::vector<std::string>& settings, const Job& job,
                     const std::function<void(std::string_view)>& output) {
  constexpr int kPollMilliseconds = 50;
  constexpr std::size_t kErrorsKept = 4096;
  Pipe out;
  Pipe errors;
  ChildProcess child(
      {.command = command, .settings = settings, .output = out.writeEnd.get(), .errors = errors.writeEnd.get()});
  out.writeEnd.close();
  errors.writeEnd.close();
  std::string errorText;
  std::array<pollfd, 2> streams{{{out.readEnd.get(), POLLIN, 0}, {errors.readEnd.get(), POLLIN, 0}}};
  while (streams[0].fd >= 0 || streams[1].fd >= 0) {
    job.checkpoint();
    if (::poll(streams.data(), streams.size(), kPollMilliseconds) <= 0) continue;
    for (pollfd& stream : streams) {
      std::array<char, 16384> buffer{};
      const ssize_t count = stream.revents != 0 ? ::read(stream.fd, buffer.data(), buffer.size()) : -1;
      if (count == 0) stream.fd = -1;
      if (count <= 0) continue;
      const std::string_view text(buffer.data(), static_cast<std::size_t>(count));
      if (stream.fd == out.readEnd.get()) {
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
