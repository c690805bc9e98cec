#include "core/inspect/diff.h"

#include "app/cli/command.h"
#include "app/cli/target.h"
#include "app/cli/text_table.h"
#include "core/base/text.h"

namespace tdscope::cli {
namespace {

class DiffCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.required("A", m_before, "A dataset in any format");
    arguments.required("B", m_after, "The one to compare it with");
    arguments.optional("--atol", m_absolute,
                       "Values are the same if |a - b| <= atol + rtol * |b|; both are 0 by default");
    arguments.optional("--rtol", m_relative, "See --atol");
    arguments.flag("--filled", m_filled, "Leave out each replay buffer's unfilled rows");
  }

  ExitStatus run(Console& console) override {
    const Tolerance tolerance{parseAmount(m_absolute.value_or("0"), "--atol"),
                              parseAmount(m_relative.value_or("0"), "--rtol")};
    const auto rowsOf = [&](const std::string& path) {
      return resolve(*Target(path).open(console).dataset, {.filledOnly = m_filled});
    };
    const Node before = rowsOf(m_before);
    const std::vector<Difference> differences = diffNodes(before, rowsOf(m_after), tolerance, console.job("Comparing"));
    Json::Array listed;
    TextTable table("lll", {"KEY", "WHAT", "HOW"});
    for (const Difference& difference : differences) {
      const auto& [key, change, detail, count, largest, first] = difference;
      Json& item = listed.emplace_back(Json::Object{{"key", key}, {"what", changeWord(change)}});
      if (!detail.empty()) item.add("detail", detail);
      if (change == Change::Values) item.add("count", count).add("max_abs", largest).add("first", first);
      table.addRow({formatKey(key), std::string(changeWord(change)), describeDifference(difference)});
    }
    console.print(console.wantsJson() ? Json().add("differences", listed).dump() + "\n"
                                      : (differences.empty() ? "No differences.\n" : table.render()));
    return differences.empty() ? ExitStatus::Done : ExitStatus::Findings;
  }

 private:
  std::string m_before;
  std::string m_after;
  std::optional<std::string> m_absolute;
  std::optional<std::string> m_relative;
  bool m_filled = false;
};

}  // namespace

const CommandInfo kDiffCommand{"diff", "Compare the keys and values of two datasets", "diff old new.tdz --rtol 1e-3",
                               makeCommand<DiffCommand>};

}  // namespace tdscope::cli
