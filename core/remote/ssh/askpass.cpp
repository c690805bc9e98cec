#include "core/remote/ssh/askpass.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/platform/process.h"

namespace tdscope {
namespace {

constexpr const char* kAskpassVariable = "TDSCOPE_ASKPASS_SOCKET";

sockaddr_un socketAddressOf(const std::string& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.size() >= sizeof address.sun_path) throw systemError(ENAMETOOLONG, "be a socket", path);
  path.copy(address.sun_path, path.size());
  return address;
}

/// Each side sends one text, and then shuts its half.
void sendLastText(const Descriptor& socket, std::string_view text) {
  const BrokenPipeGuard guard;
  while (!text.empty()) {
    const ssize_t count = ::write(socket.get(), text.data(), text.size());
    if (count <= 0) break;
    text.remove_prefix(static_cast<std::size_t>(count));
  }
  ::shutdown(socket.get(), SHUT_WR);
}

std::string receiveLastText(const Descriptor& socket) {
  constexpr std::size_t kLongestText = 16'384;
  std::string text;
  std::array<char, 1024> buffer{};
  for (ssize_t count = 0;
       text.size() < kLongestText && (count = ::read(socket.get(), buffer.data(), buffer.size())) > 0;)
    text.append(buffer.data(), static_cast<std::size_t>(count));
  return text;
}

}  // namespace

AskpassListener::AskpassListener(std::string program)
    : m_program(std::move(program)),
      m_folder(std::filesystem::temp_directory_path(), "tdscope-login-"),
      m_socket(platform::makeLocalSocket()) {
  const sockaddr_un address = socketAddressOf(m_folder.path() + "/s");
  if (::bind(m_socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      ::listen(m_socket.get(), 4) != 0)
    throw systemError(errno, "take ssh's prompts", m_folder.path());
}

std::vector<std::string> AskpassListener::settings() const {
  return {"SSH_ASKPASS=" + m_program, "SSH_ASKPASS_REQUIRE=force",
          std::string(kAskpassVariable) + "=" + m_folder.path() + "/s"};
}

void AskpassListener::answer(const Host& host, const LoginHelp& help, const Job& job) const {
  const Descriptor caller(platform::acceptCaller(m_socket.get()));
  // The value of SSH_ASKPASS_PROMPT, and then the prompt.
  const std::string call = receiveLastText(caller);
  const std::size_t cut = call.find('\n');
  if (cut == std::string::npos) return;
  const std::string style = call.substr(0, cut);
  Prompt prompt{style == "confirm" ? Prompt::Kind::Consent : Prompt::Kind::Secret,
                printableLines(trim(std::string_view(call).substr(cut + 1)))};
  if (style == "none") {
    if (help.tell) help.tell(printable(prompt.text));
    return;
  }
  // ssh puts "(user@host)" before a prompt that the server has worded.
  if (prompt.text.find("(yes/no") != std::string::npos && !prompt.text.starts_with('('))
    prompt.kind = Prompt::Kind::HostKey;

  const std::optional<std::string> reply = help.ask(host, prompt, job);
  if (!reply) throw Cancelled();
  sendLastText(caller, (prompt.kind == Prompt::Kind::Secret ? *reply : "yes") + "\n");
}

std::optional<int> answerForSsh(int argc, const char* const* argv) {
  const char* path = std::getenv(kAskpassVariable);
  if (path == nullptr) return std::nullopt;
  const char* style = std::getenv("SSH_ASKPASS_PROMPT");
  const Descriptor socket(platform::makeLocalSocket());
  const sockaddr_un address = socketAddressOf(path);
  if (::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) return 1;
  sendLastText(socket, std::string(style != nullptr ? style : "") + "\n" + (argc > 1 ? argv[1] : ""));
  const std::string reply = receiveLastText(socket);
  return !reply.empty() && std::fwrite(reply.data(), reply.size(), 1, stdout) == 1 && std::fflush(stdout) == 0 ? 0 : 1;
}

}  // namespace tdscope
