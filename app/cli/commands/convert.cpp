#include "app/cli/plan_output.h"
#include "app/cli/save_place.h"
#include "app/cli/target.h"
#include "app/cli/writing.h"
#include "core/base/text.h"

namespace tdscope::cli {
namespace {

class ConvertCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    m_target.declarePath(arguments);
    arguments.requiredPath("DEST", m_request.destination,
                           "A new or empty folder, or a name that ends in .tdz, .safetensors, .zarr, .h5 or .npz");
    m_target.declareScope(arguments);
    arguments.flag("--plain", m_request.plainClasses, "Write each tensorclass as a plain dict");
    arguments.optional("--capacity", m_capacity, "Make it a TorchRL checkpoint with room for this many steps");
    declareAllowLoss(arguments, m_request.allowsLoss);
    m_place.declare(arguments);
    arguments.flag("--dry-run", m_dryRun, "Show the plan, and write nothing");
  }

  ExitStatus run(Console& console, Machines& machines) override {
    if (m_capacity) m_request.capacity = parseInteger(*m_capacity, "--capacity");
    const OpenedTarget target = m_target.open(console, machines);
    m_request.scope = target.scope;
    const Job job = console.job("Copying");
    const Snapshot& dataset = target.dataset;
    if (m_place.isDownloadFrom(dataset)) {
      if (m_dryRun) return printPlan(console, planDownload(dataset, m_request, job), nullptr);
      return printOutcome(console, machines.local(), runDownload(dataset, m_request, *machines.local(), job));
    }
    m_request.destination = destinationOn(*dataset.service(), m_request.destination);
    if (m_dryRun) return printPlan(console, dataset.ask(PlanRequest{m_request}, job), dataset.service()->remote());
    return printOutcome(console, dataset.service(), dataset.ask(RunRequest{m_request}, job));
  }

 private:
  Target m_target;
  CopyRequest m_request;
  std::optional<std::string> m_capacity;
  SavePlace m_place;
  bool m_dryRun = false;
};

}  // namespace

const CommandInfo kConvertCommand{"convert", "Save a copy of a dataset, a slice or some keys",
                                  "convert buffer first --index :200 --select action", makeCommand<ConvertCommand>};

}  // namespace tdscope::cli
