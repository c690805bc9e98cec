#include "app/cli/command.h"
#include "app/cli/target.h"
#include "core/base/text.h"
#include "core/remote/download.h"
#include "core/vocabulary/requests/exports.h"

namespace tdscope::cli {
namespace {

class ReportCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    m_target.declarePath(arguments);
    arguments.requiredPath("-o,--output", m_file, "The page to write");
    arguments.flag("--force", m_replace, "Replace the file if it exists");
  }

  ExitStatus run(Console& console, Machines& machines) override {
    const Snapshot dataset = m_target.open(console, machines).dataset;
    const auto write = [&](const std::string& file, const Job& job) {
      return dataset.ask(ReportRequest{file, m_replace}, job);
    };
    const auto [problems, hasDamagedEntries] =
        writeOnThisMachine(dataset, {m_file, OutputKind::File, {}, m_replace}, console.job("Reporting"), write);
    if (console.wantsJson()) {
      console.printJson(Json::Object{{"file", m_file},
                                     {"errors", countOf(problems, Severity::Error)},
                                     {"warnings", countOf(problems, Severity::Warning)}});
    } else {
      console.print("Wrote " + printable(m_file) + ". " + summariseProblems(problems) + ".\n");
    }
    // A page that tells of a NaN is a page well made; `check` is the command whose status judges the values.
    return hasDamagedEntries ? ExitStatus::Findings : ExitStatus::Done;
  }

 private:
  Target m_target;
  std::string m_file;
  bool m_replace = false;
};

}  // namespace

const CommandInfo kReportCommand{"report",
                                 "Write one HTML page with the tree, statistics, plots and problems",
                                 "report buffer -o report.html",
                                 makeCommand<ReportCommand>,
                                 false,
                                 true};

}  // namespace tdscope::cli
