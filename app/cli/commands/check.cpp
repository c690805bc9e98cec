#include "core/vocabulary/requests/check.h"

#include "app/answers/results.h"
#include "app/answers/text_table.h"
#include "app/cli/command.h"
#include "app/cli/sheet_output.h"
#include "app/cli/target.h"

namespace tdscope::cli {
namespace {

class CheckCommand final : public Command {
 public:
  void declare(Arguments& arguments) override { m_target.declarePath(arguments); }

  ExitStatus run(Console& console, Machines& machines) override {
    const Snapshot dataset = m_target.open(console, machines).dataset;
    const Problems problems = dataset.ask(CheckRequest{}, console.job("Checking"));
    const ExitStatus status = isSound(problems) ? ExitStatus::Done : ExitStatus::Findings;
    if (console.wantsCsv()) {
      printSheet(console, sheetOf(problems));
      return status;
    }
    TextTable table("lll", {"SEVERITY", "KEY", "PROBLEM"});
    for (const auto& [key, severity, message, index] : problems) {
      table.addRow({std::string(severityWord(severity)), key.empty() ? "" : formatKey(key), message});
    }
    if (console.wantsJson()) {
      console.printJson(problemsJson(problems));
    } else {
      console.print((problems.empty() ? "" : table.render()) + summariseProblems(problems) + ".\n");
    }
    return status;
  }

 private:
  Target m_target;
};

}  // namespace

const CommandInfo kCheckCommand{
    "check", "List what is wrong with a dataset", "check buffer", makeCommand<CheckCommand>, true, true};

}  // namespace tdscope::cli
