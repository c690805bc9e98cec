#include "app/window/line.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstdlib>

#include "core/base/text.h"

namespace tdscope::ui {
namespace {

constexpr int kSocketFlags = SOCK_CLOEXEC | SOCK_NONBLOCK;

/// `attach` is bind or connect.
template <typename Attach>
bool attachTo(const std::string& name, int descriptor, const Attach& attach) {
  sockaddr_un address{.sun_family = AF_UNIX};
  const std::size_t length = name.copy(address.sun_path + 1, sizeof address.sun_path - 1);
  return attach(descriptor, reinterpret_cast<const sockaddr*>(&address),
                static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 + length)) == 0;
}

}  // namespace

std::string Line::usualName() {
  std::string desktop;
  for (const char* variable : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM", "XDG_RUNTIME_DIR"}) {
    const char* value = std::getenv(variable);
    desktop.append(value != nullptr ? value : "").push_back('\n');
  }
  return "tdscope-" + std::to_string(::getuid()) + "-" + std::to_string(std::hash<std::string>()(desktop));
}

std::optional<Line> Line::listen(const std::string& name) {
  Line line(::socket(AF_UNIX, SOCK_SEQPACKET | kSocketFlags, 0));
  if (!attachTo(name, line.m_descriptor, ::bind) || ::listen(line.m_descriptor, SOMAXCONN) != 0) return std::nullopt;
  return line;
}

std::optional<Line> Line::call(const std::string& name) {
  Line line(::socket(AF_UNIX, SOCK_SEQPACKET | kSocketFlags, 0));
  if (!attachTo(name, line.m_descriptor, ::connect) || !line.reachesThisUser()) return std::nullopt;
  return line;
}

Line& Line::operator=(Line&& other) noexcept {
  std::swap(m_descriptor, other.m_descriptor);
  return *this;
}

Line::~Line() {
  if (m_descriptor >= 0) ::close(m_descriptor);
}

std::optional<Line> Line::answer() const {
  Line line(::accept4(m_descriptor, nullptr, nullptr, kSocketFlags));
  if (!line.reachesThisUser()) return std::nullopt;
  return line;
}

void Line::send(const Message& message) const {
  const std::string bytes = join(message, std::string_view("\0", 1)) + '\0';
  ::send(m_descriptor, bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

bool Line::await(std::chrono::milliseconds patience) const {
  pollfd watched{m_descriptor, POLLIN, 0};
  return ::poll(&watched, 1, static_cast<int>(patience.count())) > 0;
}

Line::Message Line::receive() const {
  const ssize_t length = ::recv(m_descriptor, nullptr, 0, MSG_PEEK | MSG_TRUNC);
  if (length <= 0) return {};
  std::string bytes(static_cast<std::size_t>(length), '\0');
  ::recv(m_descriptor, bytes.data(), bytes.size(), 0);
  bytes.pop_back();
  const std::vector<std::string_view> parts = split(bytes, '\0');
  return {parts.begin(), parts.end()};
}

bool Line::reachesThisUser() const {
  // An abstract name has no permissions.
  ucred peer{};
  socklen_t length = sizeof peer;
  return ::getsockopt(m_descriptor, SOL_SOCKET, SO_PEERCRED, &peer, &length) == 0 && peer.uid == ::geteuid();
}

}  // namespace tdscope::ui
