#include "core/vocabulary/address.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "core/base/error.h"

namespace tdscope {
namespace {

constexpr std::string_view kSshScheme = "ssh://";

/// An ssh config may put these names into a shell command, as ProxyCommand's %h and %r do.
bool isPlainName(std::string_view name, std::string_view signs) {
  const auto isAllowed = [signs](char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || (letter >= '0' && letter <= '9') ||
           signs.find(letter) != std::string_view::npos;
  };
  return !name.empty() && name.front() != '-' && std::ranges::all_of(name, isAllowed);
}

/// Of the first colon that is not within the brackets of an IPv6 address.
std::size_t firstBareColon(std::string_view text) {
  const std::size_t colon = text.find(':');
  return text.find('[') < colon ? text.find(':', text.find(']')) : colon;
}

std::optional<Host> readHost(std::string_view text) {
  Host host;
  if (const std::size_t at = text.rfind('@'); at != std::string_view::npos) {
    host.user = text.substr(0, at);
    text.remove_prefix(at + 1);
    if (!isPlainName(host.user, "._-@+")) return std::nullopt;
  }
  if (const std::size_t colon = firstBareColon(text); colon != std::string_view::npos) {
    constexpr int kLastPort = 65'535;
    int port = 0;
    const auto [end, problem] = std::from_chars(text.data() + colon + 1, text.data() + text.size(), port);
    if (problem != std::errc() || end != text.data() + text.size() || port < 1 || port > kLastPort) return std::nullopt;
    host.port = port;
    text = text.substr(0, colon);
  }
  const bool isBracketed = text.starts_with('[') && text.ends_with(']');
  host.name = isBracketed ? text.substr(1, text.size() - 2) : text;
  if (!isPlainName(host.name, isBracketed ? ":.%" : "._-+") || host.name.front() == '.') return std::nullopt;
  return host;
}

std::string environmentText(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

std::string Host::label() const {
  return (user.empty() ? "" : user + "@") + (name.find(':') == std::string::npos ? name : "[" + name + "]") +
         (port ? ":" + std::to_string(*port) : "");
}

std::string Host::addressOf(const std::string& path) const {
  if (!port) return label() + ":" + path;
  return std::string(kSshScheme) + label() + (path.starts_with('/') ? "" : "/~/") + path;
}

Host parseHost(std::string_view text) {
  if (const auto host = readHost(text)) return *host;
  throw Error(ErrorKind::Argument, "'" + std::string(text) + "' is not a host; write it as [user@]name[:port]");
}

Route Route::fromEnvironment(std::string prefix) {
  return {environmentText("TDSCOPE_SSH"), std::move(prefix), environmentText("TDSCOPE_REMOTE_CLI")};
}

std::optional<Address> parseAddress(std::string_view text) {
  if (text.starts_with(kSshScheme)) {
    text.remove_prefix(kSshScheme.size());
    const std::string_view authority = text.substr(0, text.find('/'));
    std::string_view path = text.substr(authority.size());
    if (path == "/~" || path.starts_with("/~/")) path.remove_prefix(1);
    return Address{parseHost(authority), withinRemoteHome(path), true};
  }
  const std::size_t colon = firstBareColon(text);
  const std::optional<Host> host = colon != std::string_view::npos ? readHost(text.substr(0, colon)) : std::nullopt;
  const std::string_view path = text.substr(colon + 1);
  if (!host || path.starts_with("//")) return std::nullopt;  // the latter is a URL of another scheme
  return Address{*host, withinRemoteHome(path), path.starts_with('/') || path.starts_with('~')};
}

std::string withinRemoteHome(std::string_view path) {
  if (path.empty() || path == "~") return ".";
  return std::string(path.starts_with("~/") ? "." : "").append(path.substr(path.starts_with("~/") ? 1 : 0));
}

}  // namespace tdscope
