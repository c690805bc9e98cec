#include "core/base/text.h"
#include "core/operations/questions.h"
#include "core/remote/download.h"
#include "core/vocabulary/requests/exports.h"

namespace tdscope {

namespace {

class ReportOperation final : public Operation {
 public:
  void declare(Options& options) override {
    options.add("output", m_file, "The page to write").orLetter('o').required().path();
    options.add("force", m_replaces, "Replace the file if it exists");
  }

  ExitStatus run(const Target& target, FrontEnd& frontEnd, const Job& job) override {
    const auto write = [&](const std::string& file, const Job& own) {
      return target.dataset().ask(ReportRequest{file, m_replaces}, own);
    };
    const Reported done = writeOnThisMachine(target.dataset(), {m_file, OutputKind::File, {}, m_replaces}, job, write);
    const auto fields = [&] {
      return Json::Object{{"file", m_file},
                          {"errors", countOf(done.problems, Severity::Error)},
                          {"warnings", countOf(done.problems, Severity::Warning)}};
    };
    const auto text = [&](Answer::Print print) {
      print("Wrote " + printable(m_file) + ". " + summariseProblems(done.problems) + ".\n");
    };
    frontEnd.present({fields, tableOf(done.problems), text});
    // A page that tells of a NaN is a page well made; `check` is the command whose status judges the values.
    return done.hasDamagedEntries ? ExitStatus::Findings : ExitStatus::Done;
  }

 private:
  std::string m_file;
  bool m_replaces = false;
};

}  // namespace

extern const OperationInfo kReportOperation{
    .name = "report",
    .summary = "Write one HTML page with the tree, statistics, plots and problems",
    .example = "report buffer -o report.html",
    .make = makeOperation<ReportOperation>,
    .activity = "Reporting",
    .scans = true};

}  // namespace tdscope
