#include "app/answers/results.h"
#include "app/cli/command.h"
#include "app/cli/sheet_output.h"
#include "app/cli/target.h"
#include "core/base/text.h"

namespace tdscope::cli {
namespace {

class TopCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    m_target.declarePath(arguments);
    arguments.required("EXPR", m_request.expression, "Such as norm(action), or exp(log_probs - old_log_probs)");
    arguments.optional("-k", m_count, "How many rows; by default 10");
    arguments.flag("--lowest", m_request.lowest, "The lowest, and not the highest");
    arguments.repeatable("--show", m_request.shown, "Add a column: a key or an expression; may be repeated");
  }

  ExitStatus run(Console& console, Machines& machines) override {
    if (m_count) m_request.count = parseInteger(*m_count, "-k");
    const Ranking ranking = m_target.open(console, machines).dataset.ask(m_request, console.job("Ranking"));
    if (console.wantsJson()) {
      console.printJson(Json::Object{}, "top", std::ssize(ranking.rows), [&](std::int64_t i) {
        return rankedRowJson(ranking.rows[static_cast<std::size_t>(i)], m_request.shown);
      });
    } else {
      printSheet(console, sheetOf(ranking, m_request.shown));
    }
    return ExitStatus::Done;
  }

 private:
  Target m_target;
  TopRequest m_request;
  std::optional<std::string> m_count;
};

}  // namespace

const CommandInfo kTopCommand{"top",
                              "List the rows where an expression is highest",
                              "top buffer 'norm(action)' -k 5 --show next/reward",
                              makeCommand<TopCommand>,
                              true,
                              true};

}  // namespace tdscope::cli
