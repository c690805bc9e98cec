#pragma once
#include <mutex>
#include <vector>

#include "core/remote/login_help.h"
#include "core/service/service.h"

namespace tdscope {

/// A path, and the service that has it.
struct Place {
  ServicePtr service;
  std::string path;
};

/// This machine's service, and one for each other machine that is in use. Safe on any thread. All but local() may wait
/// on a disk or a network, and so may destroying it.
class Connections {
 public:
  explicit Connections(ServicePtr local, LoginHelp help = {}) : m_local(std::move(local)), m_help(std::move(help)) {}

  [[nodiscard]] const ServicePtr& local() const { return m_local; }

  /// Logs in, unless there is a connection already. Throws Error, and Cancelled if the user declines a prompt.
  [[nodiscard]] ServicePtr connect(const Remote& remote, const Job& job);
  /// Where a dataset is that the user has named, in `folder` if that is given. A local file of that very name wins over
  /// an address. Throws as connect() does.
  [[nodiscard]] Place locate(const std::string& text, const Route& route, const Job& job,
                             const std::string& folder = {});
  /// Logs out of the hosts that no dataset and no dialog uses.
  void closeUnused();

 private:
  struct Link {
    Remote remote;
    std::timed_mutex loggingIn;
    ServicePtr service;  // under m_mutex
  };

  ServicePtr m_local;
  LoginHelp m_help;
  std::mutex m_mutex;
  std::vector<std::shared_ptr<Link>> m_links;
};

/// A new dataset goes on the machine of `service`. This is the path there that `text` means, whether or not it names
/// that host. Throws Error if it names another.
[[nodiscard]] std::string destinationOn(const Service& service, const std::string& text);

/// The same for the folder in a device such as "disk:PATH".
[[nodiscard]] std::string deviceOn(const Service& service, const std::string& device);

/// The names in the user's ssh config, and in the files that it includes, less patterns.
[[nodiscard]] std::vector<std::string> configuredHosts();

/// Serves one client on standard input and output, until it goes or `stop` is asked for. Throws Error.
void serveStandardStreams(Service& service, const std::stop_token& stop);

}  // namespace tdscope
