#include "core/remote/ssh/ssh_process.h"

#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "core/base/text.h"

namespace tdscope {
namespace {

std::vector<std::string> sshCommand(const Remote& remote, const std::string& command) {
  // The user's text is for a shell, as GIT_SSH_COMMAND is. Our arguments pass through that shell as data.
  std::vector<std::string> words{"ssh"};
  if (!remote.route.ssh.empty()) words = {"sh", "-c", remote.route.ssh + " \"$@\"", "ssh"};
  // A terminal would garble the bytes, and what the config sets up for an interactive session is not for this one.
  words.insert(words.end(), {"-T", "-x", "-o", "RemoteCommand=none", "-o", "ClearAllForwardings=yes", "-o",
                             "ForwardAgent=no", "-o", "PermitLocalCommand=no"});
  // It may use the user's shared connection but never becomes that, since their later logins would then have no agent.
  // An ssh before 8.7 lacks the last three. Naming just those to ignore would replace the list in the user's config.
  for (const char* option :
       {"ControlMaster=no", "IgnoreUnknown=*", "SessionType=default", "StdinNull=no", "ForkAfterAuthentication=no"})
    words.insert(words.end(), {"-o", option});
  const Host& host = remote.host;
  if (host.port) words.insert(words.end(), {"-p", std::to_string(*host.port)});
  words.insert(words.end(), {"--", host.user.empty() ? host.name : host.user + "@" + host.name, command});
  return words;
}

std::vector<std::string> tellingLines(std::string_view text) {
  std::vector<std::string> lines;
  for (const std::string_view line : split(text, '\n')) {
    if (!trim(line).empty() && !line.starts_with("Warning: Permanently added")) lines.push_back(printable(trim(line)));
  }
  return lines;
}

}  // namespace

SshProcess::SshProcess(const Remote& remote, const std::string& command, const LoginHelp& help)
    : m_host(remote.host), m_help(help) {
  if (!help.askpassProgram.empty()) m_askpass.emplace(help.askpassProgram);
  Pipe input;
  Pipe output;
  Pipe errors;
  m_child.emplace(ChildProcess::Setup{.command = sshCommand(remote, command),
                                      .settings = m_askpass ? m_askpass->settings() : std::vector<std::string>(),
                                      .input = input.readEnd.get(),
                                      .output = output.writeEnd.get(),
                                      .errors = errors.writeEnd.get(),
                                      .sharesTerminal = !m_askpass});
  m_toSsh = std::move(input.writeEnd);
  m_toSsh.neverBlock();
  m_fromSsh = std::move(output.readEnd);
  m_errorKeeper = std::jthread(
      [this, stream = std::move(errors.readEnd)](const std::stop_token& stop) { keepErrors(stop, stream); });
}

void SshProcess::keepErrors(const std::stop_token& stop, const Descriptor& errors) {
  constexpr std::size_t kErrorBytesKept = 4096;
  // A connection that ssh keeps open for later sessions holds this pipe too, so its end may never come.
  Pipe stopSignal;
  const std::stop_callback wake(stop, [&] { stopSignal.writeEnd.close(); });
  std::array<char, kErrorBytesKept> buffer{};
  while (!stop.stop_requested()) {
    std::array<pollfd, 2> awaited{{{errors.get(), POLLIN, 0}, {stopSignal.readEnd.get(), POLLIN, 0}}};
    if (::poll(awaited.data(), awaited.size(), -1) <= 0 || awaited[0].revents == 0) continue;
    const ssize_t count = ::read(errors.get(), buffer.data(), buffer.size());
    const std::lock_guard lock(m_mutex);
    m_errorsHaveEnded = count <= 0;
    if (m_errorsHaveEnded) return;
    m_errors.append(buffer.data(), static_cast<std::size_t>(count));
    m_errors.erase(0, m_errors.size() - std::min(m_errors.size(), kErrorBytesKept));
    m_untoldBytes = std::min(m_untoldBytes + static_cast<std::size_t>(count), m_errors.size());
  }
}

std::string SshProcess::lastWords() const {
  constexpr std::ptrdiff_t kLinesShown = 4;
  const std::lock_guard lock(m_mutex);
  std::vector<std::string> lines = tellingLines(m_errors);
  lines.erase(lines.begin(), lines.end() - std::min(std::ssize(lines), kLinesShown));
  return join(lines, " ");
}

void SshProcess::tellNewErrors() {
  std::unique_lock lock(m_mutex);
  const std::string text = m_errors.substr(m_errors.size() - std::exchange(m_untoldBytes, 0));
  lock.unlock();
  for (const std::string& line : tellingLines(text)) {
    if (m_help.tell) m_help.tell(line);
  }
}

Error SshProcess::hasEnded(const Job& job) {
  // ssh closes its output before it says why.
  for (int tries = 0; tries < 50; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    const std::lock_guard lock(m_mutex);
    if (m_errorsHaveEnded) break;
  }
  job.checkpoint();  // Ctrl-C reaches ssh too
  const std::string words = lastWords();
  return {ErrorKind::Disconnected, "cannot connect: " + (words.empty() ? "ssh ended without a word" : words),
          m_host.label()};
}

void SshProcess::awaitReady(const Descriptor& stream, short event, const Job& job) {
  constexpr int kTickMilliseconds = 50;
  constexpr int kTicksBeforeTelling = 20;
  for (int ticks = 1;; ++ticks) {
    job.checkpoint();
    std::array<pollfd, 2> awaited{{{stream.get(), event, 0}, {m_askpass ? m_askpass->descriptor() : -1, POLLIN, 0}}};
    (void)::poll(awaited.data(), awaited.size(), kTickMilliseconds);
    if (awaited[0].revents != 0) return;
    if (awaited[1].revents != 0) m_askpass->answer(m_host, m_help, job);
    // What it has said may be why it waits: a link to visit, say, or a queue of Slurm's.
    if (ticks % kTicksBeforeTelling == 0) tellNewErrors();
  }
}

void SshProcess::write(std::string_view bytes, const Job& job) {
  const BrokenPipeGuard guard;
  while (!bytes.empty()) {
    awaitReady(m_toSsh, POLLOUT, job);
    const ssize_t count = ::write(m_toSsh.get(), bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR && errno != EAGAIN) throw hasEnded(job);
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

std::string SshProcess::readLine(const Job& job) {
  constexpr std::size_t kLongestLine = 8192;
  // Byte by byte, since the frames that follow the last line are the channel's.
  std::string line;
  while (line.size() < kLongestLine) {
    awaitReady(m_fromSsh, POLLIN, job);
    char letter = 0;
    if (::read(m_fromSsh.get(), &letter, 1) != 1) throw hasEnded(job);
    if (letter == '\n') break;
    line += letter;
  }
  return line;
}

Pipe SshProcess::takeStreams() {
  m_askpass.reset();
  const std::lock_guard lock(m_mutex);
  m_errors.clear();
  return {std::move(m_fromSsh), std::move(m_toSsh)};
}

}  // namespace tdscope
