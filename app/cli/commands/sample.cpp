#include "core/actions/sample.h"

#include "app/cli/node_output.h"
#include "core/formats/open.h"

namespace tdscope::cli {
namespace {

class SampleCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.requiredPath("DEST", m_destination, "A new or empty folder");
  }

  ExitStatus run(Console& console) override {
    writeSample(m_destination, console.job("Simulating"));
    return printListing(console, *openDataset(m_destination), {});
  }

 private:
  std::string m_destination;
};

}  // namespace

const CommandInfo kSampleCommand{"sample", "Write a small replay buffer of a simulated pendulum", "sample buffer",
                                 makeCommand<SampleCommand>};

}  // namespace tdscope::cli
