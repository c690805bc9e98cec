#pragma once
#include <optional>
#include <string>
#include <string_view>

namespace tdscope {

/// Another machine, as ssh names it. Neither name holds anything that ssh or a shell could take for more than a name.
struct Host {
  std::string user;  ///< Empty for whoever the user's ssh config says.
  std::string name;
  std::optional<int> port;

  /// "gpu7", or "ana@gpu7:2222".
  [[nodiscard]] std::string label() const;
  /// What parseAddress() reads as this path on this host.
  [[nodiscard]] std::string addressOf(const std::string& path) const;
  bool operator==(const Host&) const = default;
};

/// Reads a label. Throws Error.
[[nodiscard]] Host parseHost(std::string_view text);

/// The commands by which a host is reached. Each is the user's own shell text, or empty.
struct Route {
  std::string ssh;            ///< Runs in place of `ssh`, here.
  std::string prefix;         ///< Goes before what runs there, as `srun --overlap` or `docker exec -i NAME` does.
  std::string remoteProgram;  ///< Starts tdscope-cli there. Otherwise it is looked for.

  /// With TDSCOPE_SSH and TDSCOPE_REMOTE_CLI.
  [[nodiscard]] static Route fromEnvironment(std::string prefix = {});
  bool operator==(const Route&) const = default;
};

/// Where a server runs. Datasets with equal ones share a connection.
struct Remote {
  Host host;
  Route route;

  bool operator==(const Remote&) const = default;
};

struct Address {
  Host host;
  std::string path;  ///< Absolute, or relative to the home folder there.
  /// It starts with ssh://, or its path with a slash or a tilde. "run:3" may well be meant as a local name.
  bool isUnmistakable = false;
};

/// `ssh://[user@]host[:port]/path` or `[user@]host:path`; empty for any other text. Throws Error for a wrong ssh://
/// one.
[[nodiscard]] std::optional<Address> parseAddress(std::string_view text);

/// A path on another machine, with "~" and "~/" written as the server takes them.
[[nodiscard]] std::string withinRemoteHome(std::string_view path);

}  // namespace tdscope
