#include "core/operations/writing.h"

namespace tdscope {

namespace {

class ConvertOperation final : public Operation {
 public:
  explicit ConvertOperation(CopyRequest request = {}, bool downloads = false)
      : m_request(std::move(request)), m_downloads(downloads) {}

  void declare(Options& options) override {
    options
        .add("DEST", m_request.destination,
             "A new or empty folder, or a name that ends in .tdz, .safetensors, .zarr, .h5 or .npz")
        .positional()
        .destination();
    options.add("plain", m_request.plainClasses, "Write each tensorclass as a plain dict");
    options.add("capacity", m_request.capacity, "Make it a TorchRL checkpoint with room for this many steps");
    declareAllowLoss(options, m_request.allowsLoss);
    declareDownload(options, m_downloads);
    declareDryRun(options, m_isDryRun, "write");
  }

  ExitStatus run(const Target& target, FrontEnd& frontEnd, const Job& job) override {
    const Snapshot& dataset = target.dataset();
    const SavePlace place(dataset, m_request.destination, m_downloads);
    m_request.scope = target.scope;
    m_request.destination = place.path();
    if (place.isDownload()) {
      if (m_isDryRun) return presentPlan(frontEnd, planDownload(dataset, m_request, job), nullptr);
      const ServicePtr local = frontEnd.connections().local();
      return presentOutcome(frontEnd, local, runDownload(dataset, m_request, *local, job));
    }
    if (m_isDryRun) return presentPlan(frontEnd, dataset.ask(PlanRequest{m_request}, job), dataset.service()->remote());
    return presentOutcome(frontEnd, dataset.service(), dataset.ask(RunRequest{m_request}, job));
  }

 private:
  CopyRequest m_request;
  bool m_downloads;
  bool m_isDryRun = false;
};

}  // namespace

extern const OperationInfo kConvertOperation{.name = "convert",
                                             .summary = "Save a copy of a dataset, a slice or some keys",
                                             .example = "convert buffer first --index :200 --select action",
                                             .make = makeOperation<ConvertOperation>,
                                             .activity = "Copying",
                                             .takes = Takes::Scope};

std::string commandFor(const Snapshot& dataset, const CopyRequest& request, bool downloads) {
  return reproduce(kConvertOperation, ConvertOperation(request, downloads), {{dataset}, request.scope}).command;
}

}  // namespace tdscope
