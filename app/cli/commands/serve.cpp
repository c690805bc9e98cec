#include "app/cli/command.h"
#include "core/cluster/build_name.h"
#include "core/remote/connections.h"

namespace tdscope::cli {
namespace {

class ServeCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.flag("--identify", m_identifies, "Only print the version that a client must have");
  }

  ExitStatus run(Console& console, Machines& machines) override {
    if (m_identifies) {
      console.print(console.wantsJson() ? Json().add("build", buildName()).dump() + "\n"
                                        : std::string(buildName()) + "\n");
    } else {
      serveStandardStreams(*machines.local(), console.job("Serving").stopToken());
    }
    return ExitStatus::Done;
  }

 private:
  bool m_identifies = false;
};

}  // namespace

const CommandInfo kServeCommand{"serve",
                                "Answer another tdscope on standard input and output; it starts this through ssh",
                                "serve --identify", makeCommand<ServeCommand>};

}  // namespace tdscope::cli
