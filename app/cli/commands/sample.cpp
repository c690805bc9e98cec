
#include "app/cli/node_output.h"

namespace tdscope::cli {
namespace {

class SampleCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.requiredPath("DEST", m_destination, "A new or empty folder");
  }

  ExitStatus run(Console& console, Machines& machines) override {
    const std::optional<Address> address = parseAddress(m_destination);
    const auto [service, path] =
        address && address->isUnmistakable ? machines.locate(m_destination) : Place{machines.local(), m_destination};
    const Opened sample = service->ask(SampleRequest{path}, console.job("Simulating"));
    return printListing(console, Snapshot(service, sample), {.rows = kWholeCapacity});
  }

 private:
  std::string m_destination;
};

}  // namespace

const CommandInfo kSampleCommand{"sample", "Write a small replay buffer of a simulated pendulum", "sample buffer",
                                 makeCommand<SampleCommand>};

}  // namespace tdscope::cli
