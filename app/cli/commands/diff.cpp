
#include "core/vocabulary/requests/diff.h"

#include "app/cli/command.h"
#include "app/cli/target.h"
#include "app/cli/text_table.h"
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
    arguments.flag("--filled", m_filled, "Leave out each replay buffer's unfilled rows");
    arguments.flag("--group-dots", m_options.groupDottedNames,
                   "Read dotted names such as encoder.0.weight as nested keys");
  }

  ExitStatus run(Console& console, Machines& machines) override {
    const Tolerance tolerance{parseAmount(m_absolute.value_or("0"), "--atol"),
                              parseAmount(m_relative.value_or("0"), "--rtol")};
    const Snapshot before = Target(m_before, m_options).open(console, machines, m_filled).dataset;
    const Snapshot after = Target(m_after, m_options).open(console, machines, m_filled).dataset;
    const std::vector<Difference> differences =
        before.ask(DiffRequest{after.handleBeside(before), m_filled, tolerance}, console.job("Comparing")).list;
    std::vector<std::string> notCompared;
    for (const Snapshot* side : {&before, &after}) {
      for (const std::string& line : side->unreadContent)
        console.tell("not compared: " + notCompared.emplace_back(side->name + ": " + line));
    }
    Json::Array listed;
    TextTable table("lll", {"KEY", "WHAT", "HOW"});
    for (const Difference& difference : differences) {
      const auto& [key, change, detail, count, largest, first] = difference;
      Json& item = listed.emplace_back(Json::Object{{"key", key}, {"what", changeWord(change)}});
      if (!detail.empty()) item.add("detail", detail);
      if (change == Change::Values) item.add("count", count).add("max_abs", largest).add("first", first);
      table.addRow({formatKey(key), std::string(changeWord(change)), describeDifference(difference)});
    }
    if (console.wantsJson()) {
      console.printJson(Json::Object{{"differences", listed}, {"not_compared", notCompared}});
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
  bool m_filled = false;
  OpenOptions m_options;
};

}  // namespace

const CommandInfo kDiffCommand{"diff", "Compare the keys and values of two datasets", "diff old new.tdz --rtol 1e-3",
                               makeCommand<DiffCommand>};

}  // namespace tdscope::cli
