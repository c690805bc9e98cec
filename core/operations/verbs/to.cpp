#include "core/operations/writing.h"

namespace tdscope {

namespace {

class ToOperation final : public Operation {
 public:
  explicit ToOperation(MoveRequest request = {}) : m_request(std::move(request)) {}

  void declare(Options& options) override {
    options.add("DEVICE", m_request.device, "One that 'devices' lists, or 'same' to change only the dtype")
        .positional();
    options.add("dtype", m_request.dtype, "Cast to this dtype");
    declareFloatsOnly(options, m_request.floatsOnly).needs("dtype");
    declareAllowLoss(options, m_request.allowsLoss);
    options.add("keep", m_request.keep, "Leave shared memory in place once the result is gone");
    declareDryRun(options, m_isDryRun, "move");
  }

  ExitStatus run(const Target& target, FrontEnd& frontEnd, const Job& job) override {
    const Snapshot& dataset = target.dataset();
    const ServicePtr& service = dataset.service();
    m_request.scope = target.scope;
    m_request.device = deviceOn(*service, m_request.device);
    if (m_isDryRun)
      return presentPlan(frontEnd, dataset.ask(PlanRequest{m_request, true}, frontEnd.job("Planning")),
                         service->remote());
    return presentOutcome(frontEnd, service, dataset.ask(RunRequest{m_request}, job));
  }

 private:
  MoveRequest m_request;
  bool m_isDryRun = false;
};

}  // namespace

extern const OperationInfo kToOperation{.name = "to",
                                        .summary = "Move to a device or dtype, and report which leaves stay mapped",
                                        .example = "to buffer cpu --dtype float16",
                                        .make = makeOperation<ToOperation>,
                                        .activity = "Moving",
                                        .takes = Takes::Scope};

std::string commandFor(const Snapshot& dataset, const MoveRequest& request) {
  MoveRequest said = request;
  if (!said.dtype) said.floatsOnly.reset();
  return reproduce(kToOperation, ToOperation(said), {{dataset}, request.scope}).command;
}

}  // namespace tdscope
