
#include "core/vocabulary/requests/find.h"

#include "app/answers/results.h"
#include "app/cli/command.h"
#include "app/cli/save_place.h"
#include "app/cli/sheet_output.h"
#include "app/cli/target.h"
#include "app/cli/writing.h"
#include "core/base/error.h"
#include "core/base/text.h"

namespace tdscope::cli {
namespace {

class FindCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    m_target.declarePath(arguments);
    arguments.required("EXPR", m_expression, "Such as isnan(next/reward), or norm(action) > 1 and not next/done");
    arguments.optional("--limit", m_limit, "List at most this many rows; by default 100, or with --save all");
    arguments.repeatable("--show", m_shown, "Add a column: a key or an expression; may be repeated");
    arguments.optionalPath("--save", m_destination,
                           "Save the listed rows in the format that this name has, as for convert");
    declareAllowLoss(arguments, m_allowsLoss);
    m_place.declare(arguments);
  }

  ExitStatus run(Console& console, Machines& machines) override {
    const std::int64_t limit = m_limit ? parseInteger(*m_limit, "--limit") : (m_destination ? kMostFoundRows : 100);
    if (limit < 0 || limit > kMostFoundRows)
      throw Error(ErrorKind::Argument, "--limit takes 0 to " + formatCount(kMostFoundRows));
    const Snapshot dataset = m_target.open(console, machines).dataset;
    const FoundRows found = dataset.ask(FindRequest{m_expression, limit, m_shown}, console.job("Searching"));
    Caveats saved;
    if (m_destination) {
      saved = m_place.write(
          dataset, datasetDestination(*m_destination), console.job("Saving"),
          [&](const std::string& path, const Job& job) {
            return dataset.ask(SaveFoundRequest{found, path, m_limit.has_value(), m_allowsLoss, m_expression}, job);
          });
      m_destination = m_place.addressOf(dataset, *m_destination);
    }
    const ExitStatus status = tellCaveats(console, saved);
    if (console.wantsJson()) {
      Json json = Json::Object{{"count", found.count}};
      addCaveats(json, saved);
      Json::Array shown;
      for (const ShownCells& cells : found.cells) shown.push_back(shownJson(m_shown, cells));
      if (!m_shown.empty()) json.add("shown", std::move(shown));
      console.printJson(std::move(json), "rows", std::ssize(found.positions),
                        [&](std::int64_t i) { return Json(rowAt(found, i)); });
    } else if (console.wantsCsv()) {
      printSheet(console, sheetOf(found, m_shown));
    } else {
      printText(console, found);
    }
    return status;
  }

 private:
  static Shape rowAt(const FoundRows& found, std::int64_t i) {
    return unravel(found.positions[static_cast<std::size_t>(i)], found.batchSize);
  }

  void printText(Console& console, const FoundRows& found) const {
    const std::int64_t listed = std::ssize(found.positions);
    if (!m_shown.empty()) printSheet(console, sheetOf(found, m_shown));
    console.printEach(m_destination || !m_shown.empty() ? 0 : listed, [&](std::int64_t i) {
      const Shape row = rowAt(found, i);
      return (row.size() == 1 ? std::to_string(row[0]) : formatShape(row)) + "\n";
    });
    const std::string more = listed < found.count ? "; --limit lists more" : "";
    console.print(formatCount(found.count) + " of " + formatCount(elementCount(found.batchSize), "row", "rows") +
                  (m_destination ? "; " + formatCount(listed) + " saved to " + printable(*m_destination) : more) +
                  "\n");
  }

  Target m_target;
  std::string m_expression;
  std::optional<std::string> m_limit;
  std::optional<std::string> m_destination;
  std::vector<std::string> m_shown;
  bool m_allowsLoss = false;
  SavePlace m_place;
};

}  // namespace

const CommandInfo kFindCommand{"find",
                               "List the filled rows where an expression is true",
                               "find buffer 'isnan(next/reward)'",
                               makeCommand<FindCommand>,
                               true,
                               true};

}  // namespace tdscope::cli
