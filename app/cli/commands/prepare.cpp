#include "app/answers/results.h"
#include "app/cli/command.h"
#include "app/cli/target.h"

namespace tdscope::cli {
namespace {

class PrepareCommand final : public Command {
 public:
  void declare(Arguments& arguments) override { m_target.declarePath(arguments); }

  ExitStatus run(Console& console, Machines& machines) override {
    const Snapshot dataset = m_target.open(console, machines).dataset;
    const Prepared prepared = dataset.ask(PrepareRequest{}, console.job("Preparing"));
    for (const std::string& error : prepared.errors) console.tell(error);
    if (console.wantsJson()) {
      console.printJson(preparedJson(prepared));
    } else {
      console.print(prepared.describe() + " The window uses them, and so do commands with --reuse.\n");
    }
    return prepared.errors.empty() ? ExitStatus::Done : ExitStatus::Findings;
  }

 private:
  Target m_target;
};

}  // namespace

const CommandInfo kPrepareCommand{"prepare",
                                  "Scan once, and keep the summaries for the window and for --reuse",
                                  "prepare buffer",
                                  makeCommand<PrepareCommand>,
                                  false,
                                  true};

}  // namespace tdscope::cli
