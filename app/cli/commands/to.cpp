#include "app/cli/plan_output.h"
#include "app/cli/target.h"
#include "core/base/error.h"

namespace tdscope::cli {
namespace {

class ToCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    m_target.declarePath(arguments);
    arguments.required("DEVICE", m_request.device, "One that 'devices' lists, or 'same' to change only the dtype");
    m_target.declareScope(arguments);
    arguments.optional("--dtype", m_dtype, "Cast every leaf to this dtype");
    arguments.flag("--floats-only", m_request.floatsOnly, "Cast only floating-point leaves");
    arguments.flag("--keep", m_request.keep, "Leave shared memory in place on exit");
    arguments.flag("--dry-run", m_dryRun, "Show the plan, and move nothing");
  }

  ExitStatus run(Console& console, Machines& machines) override {
    if (m_dtype) m_request.dtype = parseDType(*m_dtype);
    if (m_request.floatsOnly && !m_dtype) throw Error(ErrorKind::Argument, "--floats-only needs --dtype");
    const OpenedTarget target = m_target.open(console, machines);
    const Snapshot& dataset = target.dataset;
    const ServicePtr& service = dataset.service();
    m_request.scope = target.scope;
    m_request.device = deviceOn(*service, m_request.device);

    Plan plan = dataset.ask(PlanRequest{m_request}, console.job("Planning"));
    // A refusal should not wait for a scan.
    const auto overflows = plan.refusal ? std::vector<std::string>()
                                        : dataset.ask(OverflowRequest{m_request}, console.job("Checking ranges"));
    plan.warnings.insert(plan.warnings.end(), overflows.begin(), overflows.end());
    if (m_dryRun) return printPlan(console, plan, service->remote());
    ActionReport outcome = dataset.ask(RunRequest{m_request}, console.job("Moving"));
    outcome.plan.warnings.insert(outcome.plan.warnings.begin(), overflows.begin(), overflows.end());
    return printOutcome(console, service, outcome);
  }

 private:
  Target m_target;
  MoveRequest m_request;
  std::optional<std::string> m_dtype;
  bool m_dryRun = false;
};

}  // namespace

const CommandInfo kToCommand{"to", "Move to a device or dtype, and report which leaves stay mapped",
                             "to buffer cpu --dtype float16 --floats-only", makeCommand<ToCommand>};

}  // namespace tdscope::cli
