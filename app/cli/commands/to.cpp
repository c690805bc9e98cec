#include "app/cli/plan_output.h"
#include "app/cli/target.h"
#include "app/cli/writing.h"
#include "core/base/error.h"

namespace tdscope::cli {
namespace {

class ToCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    m_target.declarePath(arguments);
    arguments.required("DEVICE", m_request.device, "One that 'devices' lists, or 'same' to change only the dtype");
    m_target.declareScope(arguments);
    arguments.optional("--dtype", m_dtype, "Cast to this dtype");
    declareFloatsOnly(arguments, m_request.floatsOnly);
    declareAllowLoss(arguments, m_request.allowsLoss);
    arguments.flag("--keep", m_request.keep, "Leave shared memory in place on exit");
    arguments.flag("--dry-run", m_dryRun, "Show the plan, and move nothing");
  }

  ExitStatus run(Console& console, Machines& machines) override {
    if (m_dtype) m_request.dtype = parseDType(*m_dtype);
    if (m_request.floatsOnly == true && !m_dtype) throw Error(ErrorKind::Argument, "--floats-only needs --dtype");
    const OpenedTarget target = m_target.open(console, machines);
    const Snapshot& dataset = target.dataset;
    const ServicePtr& service = dataset.service();
    m_request.scope = target.scope;
    m_request.device = deviceOn(*service, m_request.device);

    if (m_dryRun)
      return printPlan(console, dataset.ask(PlanRequest{m_request, true}, console.job("Planning")), service->remote());
    return printOutcome(console, service, dataset.ask(RunRequest{m_request}, console.job("Moving")));
  }

 private:
  Target m_target;
  MoveRequest m_request;
  std::optional<std::string> m_dtype;
  bool m_dryRun = false;
};

}  // namespace

const CommandInfo kToCommand{"to", "Move to a device or dtype, and report which leaves stay mapped",
                             "to buffer cpu --dtype float16", makeCommand<ToCommand>};

}  // namespace tdscope::cli
