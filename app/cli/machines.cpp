#include "app/cli/machines.h"

namespace tdscope::cli {
namespace {

LoginHelp helpOnTerminal(Console& console, bool installs) {
  const auto offer = [&console, installs](const Host&, const Prompt& prompt, const Job&) {
    return installs || console.confirm(prompt.text) ? std::optional<std::string>("yes") : std::nullopt;
  };
  return {.ask = offer, .tell = [&console](const std::string& line) { console.tell(line); }};
}

}  // namespace

Machines::Machines(Console& console, const RemoteOptions& options)
    : m_console(console),
      m_route(Route::fromEnvironment(options.prefix.value_or(""))),
      m_connections(connectTo(), helpOnTerminal(console, options.installs)) {}

Place Machines::locate(const std::string& path) {
  return m_connections.locate(path, m_route, m_console.job("Uploading"));
}

ServicePtr Machines::connect(const Host& host) {
  return m_connections.connect({host, m_route}, m_console.job("Uploading"));
}

}  // namespace tdscope::cli
