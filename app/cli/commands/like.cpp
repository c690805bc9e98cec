
#include "app/cli/plan_output.h"
#include "app/cli/target.h"
#include "app/cli/writing.h"
#include "core/base/text.h"
#include "core/vocabulary/requests/entries.h"

namespace tdscope::cli {
namespace {

/// "KEY=DTYPE", or a bare dtype for every leaf. A key may hold '=', but no dtype does.
DTypeOverride parseOverride(std::string_view text, const OpenedTarget& target) {
  const std::size_t equals = text.rfind('=');
  if (equals == std::string_view::npos) return {{}, parseDType(text)};
  const FindKeyRequest key{std::string(text.substr(0, equals)), target.scope.selection.key};
  return {target.dataset.ask(key), parseDType(text.substr(equals + 1))};
}

class LikeCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    m_target.declarePath(arguments, kWholeCapacity);
    arguments.requiredPath("DEST", m_request.destination, "A new or empty folder, or a file as for convert");
    m_target.declareScope(arguments);
    arguments.optional("--batch", m_batch, "The new batch size, such as 1000,4");
    arguments.optional("--from-row", m_row, "Take the structure of this row");
    arguments.repeatable("--dtype", m_dtypes, "KEY=DTYPE for what is under a key, or DTYPE for all; may be repeated");
    declareFloatsOnly(arguments, m_request.floatsOnly);
    declareAllowLoss(arguments, m_request.allowsLoss);
    arguments.flag("--reserve", m_request.reserve, "Take the disk space now, instead of making sparse files");
    arguments.flag("--as-buffer", m_request.asBuffer, "Make it an empty TorchRL buffer, and print how to load it");
    arguments.flag("--dry-run", m_dryRun, "Show the plan, and make nothing");
  }

  ExitStatus run(Console& console, Machines& machines) override {
    if (m_batch) m_request.batchSize = parseShape(*m_batch);
    if (m_row) m_request.fromRow = parseInteger(*m_row, "--from-row");
    const OpenedTarget target = m_target.open(console, machines);
    for (const std::string& text : m_dtypes) m_request.dtypes.push_back(parseOverride(text, target));
    m_request.scope = target.scope;
    const ServicePtr& service = target.dataset.service();
    m_request.destination = destinationOn(*service, m_request.destination);
    if (m_dryRun) return printPlan(console, target.dataset.ask(PlanRequest{m_request}), service->remote());
    const ActionReport outcome = target.dataset.ask(RunRequest{m_request}, console.job("Creating"));
    const ExitStatus status = printOutcome(console, service, outcome);
    if (m_request.asBuffer && !console.wantsJson())
      console.print("Load it in Python: " + printable(outcome.plan.equivalents.python) + "\n");
    return status;
  }

 private:
  Target m_target;
  LikeRequest m_request;
  std::optional<std::string> m_batch;
  std::optional<std::string> m_row;
  std::vector<std::string> m_dtypes;
  bool m_dryRun = false;
};

}  // namespace

const CommandInfo kLikeCommand{"like", "Create a mapped dataset of zeros with the same structure",
                               "like buffer empty --from-row 0 --batch 1000000", makeCommand<LikeCommand>};

}  // namespace tdscope::cli
