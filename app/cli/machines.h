#pragma once
#include "app/cli/console.h"
#include "core/remote/connections.h"

namespace tdscope::cli {

/// What every command takes about reaching another machine.
struct RemoteOptions {
  std::optional<std::string> prefix;
  bool installs = false;  ///< Upload the bundle without asking.
};

/// The machines that a command's paths name. ssh asks for passwords on the terminal itself.
class Machines {
 public:
  Machines(Console& console, const RemoteOptions& options);

  [[nodiscard]] const ServicePtr& local() const { return m_connections.local(); }
  // Both may log in, and throw Error and Cancelled.
  [[nodiscard]] Place locate(const std::string& path);
  [[nodiscard]] ServicePtr connect(const Host& host);

 private:
  Console& m_console;
  Route m_route;
  Connections m_connections;
};

}  // namespace tdscope::cli
