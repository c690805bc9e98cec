#include "core/inspect/find.h"

#include "app/cli/command.h"
#include "app/cli/target.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/inspect/save_rows.h"

namespace tdscope::cli {
namespace {

class FindCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    m_target.declarePath(arguments);
    arguments.required("EXPR", m_expression, "Such as isnan(next/reward), or norm(action) > 1 and not next/done");
    arguments.optional("--limit", m_limit, "List at most this many rows; by default 100, or with --save all");
    arguments.optional("--save", m_destination, "Save the listed rows as a memmap folder, .tdz or .safetensors");
  }

  ExitStatus run(Console& console) override {
    const std::int64_t limit = m_limit ? parseInteger(*m_limit, "--limit") : (m_destination ? kMostFoundRows : 100);
    if (limit < 0 || limit > kMostFoundRows)
      throw Error(ErrorKind::Argument, "--limit takes 0 to " + formatCount(kMostFoundRows));
    const DatasetPtr dataset = m_target.open(console).dataset;
    const FoundRows found = findRows(*dataset, m_expression, limit, console.job("Searching"));
    if (m_destination) {
      for (const std::string& warning :
           saveFoundRows(*dataset, found, m_limit.has_value(), *m_destination, console.job("Saving")))
        console.tell(warning);
    }
    const std::vector<Shape> rows = found.rows();
    console.print(console.wantsJson() ? Json().add("count", found.count).add("rows", rows).dump() + "\n"
                                      : textOf(found, rows));
    return ExitStatus::Done;
  }

 private:
  [[nodiscard]] std::string textOf(const FoundRows& found, const std::vector<Shape>& rows) const {
    std::string text;
    for (std::size_t i = 0; !m_destination && i < rows.size(); ++i)
      text += (rows[i].size() == 1 ? std::to_string(rows[i][0]) : formatShape(rows[i])) + "\n";
    text += formatCount(found.count) + " of " + formatCount(elementCount(found.batchSize), "row", "rows");
    if (m_destination)
      return text + "; " + formatCount(std::ssize(rows)) + " saved to " + printable(*m_destination) + "\n";
    return text + (std::ssize(rows) < found.count ? "; --limit lists more\n" : "\n");
  }

  Target m_target;
  std::string m_expression;
  std::optional<std::string> m_limit;
  std::optional<std::string> m_destination;
};

}  // namespace

const CommandInfo kFindCommand{"find", "List the filled rows where an expression is true",
                               "find buffer 'isnan(next/reward)'", makeCommand<FindCommand>};

}  // namespace tdscope::cli
