#include <fmt/format.h>

#include "core/base/text.h"
#include "core/operations/writing.h"
#include "core/vocabulary/requests/entries.h"

namespace tdscope {

namespace {

class LikeOperation final : public Operation {
 public:
  explicit LikeOperation(LikeRequest request = {}) : m_request(std::move(request)) {
    for (const auto& [key, dtype] : m_request.dtypes)
      m_dtypes.push_back(fmt::format("{}={}", formatKey(key), dtypeName(dtype)));
  }

  void declare(Options& options) override {
    options.add("DEST", m_request.destination, "A new or empty folder, or a file as for convert")
        .positional()
        .destination();
    options.add("batch", m_request.batchSize, "The new batch size, such as 1000,4").inPython("batch_size");
    options.add("from-row", m_request.fromRow, "Take the structure of this row");
    options.add("dtype", m_dtypes, "KEY=DTYPE for what is under a key, or DTYPE for all; may be repeated").pythonType =
        "Any";
    declareFloatsOnly(options, m_request.floatsOnly);
    declareAllowLoss(options, m_request.allowsLoss);
    options.add("reserve", m_request.reserve, "Take the disk space now, instead of making sparse files");
    options.add("as-buffer", m_request.asBuffer, "Make it an empty TorchRL buffer, and give the Python that loads it");
    declareDryRun(options, m_isDryRun, "make");
  }

  ExitStatus run(const Target& target, FrontEnd& frontEnd, const Job& job) override {
    const Snapshot& dataset = target.dataset();
    for (const std::string& text : m_dtypes) m_request.dtypes.push_back(parseOverride(text, target));
    m_request.scope = target.scope;
    m_request.destination = SavePlace(dataset, m_request.destination).path();
    if (m_isDryRun) return presentPlan(frontEnd, dataset.ask(PlanRequest{m_request}, job), dataset.service()->remote());
    const ActionReport outcome = dataset.ask(RunRequest{m_request}, job);
    return presentOutcome(
        frontEnd, dataset.service(), outcome,
        m_request.asBuffer ? "Load it in Python: " + printable(outcome.plan.equivalents.python) + "\n" : "");
  }

 private:
  /// "KEY=DTYPE", or a bare dtype for every leaf. A key may hold '=', but no dtype does.
  static DTypeOverride parseOverride(std::string_view text, const Target& target) {
    const std::size_t equals = text.rfind('=');
    if (equals == std::string_view::npos) return {{}, parseDType(text)};
    const FindKeyRequest key{std::string(text.substr(0, equals)), target.scope.selection.key};
    return {target.dataset().ask(key), parseDType(text.substr(equals + 1))};
  }

  LikeRequest m_request;
  std::vector<std::string> m_dtypes;
  bool m_isDryRun = false;
};

}  // namespace

extern const OperationInfo kLikeOperation{.name = "like",
                                          .summary = "Create a mapped dataset of zeros with the same structure",
                                          .example = "like buffer empty --from-row 0 --batch 1000000",
                                          .make = makeOperation<LikeOperation>,
                                          .activity = "Creating",
                                          .takes = Takes::Scope,
                                          .rows = kWholeCapacity};

std::string commandFor(const Snapshot& dataset, const LikeRequest& request) {
  return reproduce(kLikeOperation, LikeOperation(request), {{dataset}, request.scope}).command;
}

}  // namespace tdscope
