#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "core/cluster/build_name.h"
#include "core/remote/connections.h"
#include "core/remote/ssh/start_server.h"
#include "core/remote/wire/server.h"

namespace tdscope {

void serveStandardStreams(Service& service, const std::stop_token& stop) {
  if (::isatty(STDIN_FILENO) != 0 || ::isatty(STDOUT_FILENO) != 0)
    throw Error(ErrorKind::Argument, "serve talks to another tdscope through ssh, and cannot do so over a terminal");
  // The streams move out of the way, so that nothing that a driver prints can get between the frames.
  Descriptor input(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  Descriptor output(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  const Descriptor nowhere(::open("/dev/null", O_RDWR | O_CLOEXEC));
  ::dup2(nowhere.get(), STDIN_FILENO);
  ::dup2(STDERR_FILENO, STDOUT_FILENO);
  // A prefix may start us anywhere. With no home folder, paths stay relative to there.
  if (const char* home = std::getenv("HOME")) std::ignore = ::chdir(home);

  const std::string greeting = "\n" + std::string(kReportMark) + "serving\t" + buildName() + "\n";
  if (::write(output.get(), greeting.data(), greeting.size()) != std::ssize(greeting))
    throw systemError(errno, "be written", "standard output");
  // Long enough that a copy outlasts a laptop's nap, or a Ctrl-Z.
  constexpr std::chrono::minutes kPatience{10};
  Channel channel(std::move(input), std::move(output), kPatience);
  const std::stop_callback cut(stop, [&] { channel.cut(); });
  serve(service, channel);
}

}  // namespace tdscope
