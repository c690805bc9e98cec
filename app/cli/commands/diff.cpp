
#include "core/vocabulary/requests/diff.h"

#include "app/answers/results.h"
#include "app/answers/text_table.h"
#include "app/cli/command.h"
#include "app/cli/sheet_output.h"
#include "app/cli/target.h"
#include "core/base/text.h"

namespace tdscope::cli {
namespace {

class DiffCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.requiredPath("A", m_before, "A dataset in any format");
    arguments.requiredPath("B", m_after, "The one to compare it with");
    arguments.optional("--atol", m_absolute,
                       "Values are the same if |a - b| <= atol + rtol * |b|; both are 0 by default");
    arguments.optional("--rtol", m_relative, "See --atol");
    m_reading.declareForSeveral(arguments);
  }

  ExitStatus run(Console& console, Machines& machines) override {
    const Tolerance tolerance{parseAmount(m_absolute.value_or("0"), "--atol"),
                              parseAmount(m_relative.value_or("0"), "--rtol")};
    const Snapshot before = openTarget(console, machines, m_before, m_reading.options(0, 2)).dataset;
    const Snapshot after = openTarget(console, machines, m_after, m_reading.options(1, 2)).dataset;
    const std::vector<Difference> differences =
        before.ask(DiffRequest{after.handleBeside(before), tolerance}, console.job("Comparing")).list;
    const std::vector<std::string> notCompared = describeNotCompared(before, after);
    for (const std::string& line : notCompared) console.tell("not compared: " + line);
    TextTable table("llrl", {"KEY", "WHAT", "RELATIVE", "HOW"});
    for (const Difference& difference : differences) {
      table.addRow({formatKey(difference.key), std::string(changeWord(difference.change)),
                    difference.relative ? formatBriefly(*difference.relative, 3) : "", describeDifference(difference)});
    }
    if (console.wantsJson()) {
      console.printJson(differencesJson(differences, notCompared));
    } else if (console.wantsCsv()) {
      printSheet(console, sheetOf(differences));
    } else {
      console.print(differences.empty() ? "No differences.\n" : table.render());
    }
    return differences.empty() ? ExitStatus::Done : ExitStatus::Findings;
  }

 private:
  std::string m_before;
  std::string m_after;
  std::optional<std::string> m_absolute;
  std::optional<std::string> m_relative;
  Reading m_reading;
};

}  // namespace

const CommandInfo kDiffCommand{"diff",
                               "Compare the keys and values of two datasets",
                               "diff old new.tdz --rtol 1e-3",
                               makeCommand<DiffCommand>,
                               true,
                               true};

}  // namespace tdscope::cli
