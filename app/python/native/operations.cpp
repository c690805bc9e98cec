#include <nanobind/stl/tuple.h>

#include "app/python/native/bindings.h"
#include "app/python/native/scans.h"
#include "core/benchmarks/report.h"
#include "core/operations/measure.h"
#include "core/operations/target_options.h"
#include "core/operations/values.h"

namespace tdscope::python {

namespace {

/// Holds an answer until the GIL is back.
class Caller final : public FrontEnd {
 public:
  Json answer;
  std::vector<std::string> warnings;
  std::optional<Snapshot> made;
  std::function<Json()> laterNodes;

  Caller(std::shared_ptr<Connections> machines, const Snapshot& dataset, Job job)
      : m_connections(std::move(machines)),
        m_route(dataset.isRemote() ? dataset.service()->remote()->route : Route::fromEnvironment()),
        m_job(std::move(job)) {}

  [[nodiscard]] Form form() const override { return Form::Python; }
  void present(const Answer& found) override {
    answer = found.fields();
    if (found.table && !found.table->name().empty()) answer.add(found.table->name(), found.table->items());
    made = found.made;
    laterNodes = found.laterNodes;
  }
  void tell(Message kind, const std::string& sentence) override {
    if (kind != Message::Progress) warnings.push_back(sentence);
  }
  void tellError(const Error& /*error*/) override {}  // the answer has it
  [[nodiscard]] Job job(std::string /*activity*/) override { return m_job; }
  [[nodiscard]] Connections& connections() override { return *m_connections; }
  [[nodiscard]] Route route() const override { return m_route; }

 private:
  std::shared_ptr<Connections> m_connections;
  Route m_route;
  Job m_job;
};

/// Python's `LaterNodes`.
struct LaterNodes {
  OfProcess<std::function<Json()>> make;
};

using Ran = std::tuple<Json, std::vector<std::string>, std::optional<HeldSnapshot>, std::optional<LaterNodes>>;

Ran runOperation(const std::string& name, const std::vector<const HeldSnapshot*>& datasets, const Key& key,
                 const std::string& index, const std::vector<Key>& keys, nb::handle keywords, nb::handle scan) {
  const OperationInfo& kind = operationNamed(name);
  if (datasets.empty()) throw Error(ErrorKind::Argument, "there is no checkpoint to follow");
  Target target{.scope = {{key, index}, keys}};
  for (const HeldSnapshot* each : datasets) target.datasets.push_back(**each);
  if (kind.rows != RowChoice()) target.scope.selection.rows = kind.rows;
  const std::unique_ptr<Operation> operation = kind.make();
  Options options;
  operation->declare(options);
  options.setKeywords(jsonOfObject(keywords));
  ChosenScan chosen(scan);
  return watched(kind.activity, [&, machines = connections()](const Job& whole) {
    forgetScansOfChangeableMemory();
    const Job job = chosen.applyTo(whole);
    Caller caller(machines, target.dataset(), job);
    operation->run(target, caller, job);
    return Ran{std::move(caller.answer), std::move(caller.warnings),
               caller.made ? std::optional(HeldSnapshot(*caller.made)) : std::nullopt,
               caller.laterNodes ? std::optional(LaterNodes{OfProcess(caller.laterNodes)}) : std::nullopt};
  });
}

Json describeKeywords(const Options& options, bool scans, bool reuses) {
  Json::Array keywords;
  for (const Option& option : options.all()) {
    if (option.keyword.empty() || option.isRequired) continue;
    const Json usual = option.defaultInPython.value_or(option.value());
    const bool addsNone = usual.isNull() && !option.pythonType.ends_with("None") && option.pythonType != "Any";
    keywords.emplace_back(
        Json::Array{option.keyword, std::string(option.pythonType) + (addsNone ? " | None" : ""), usual, option.help});
  }
  return Json::Object{{"keywords", std::move(keywords)}, {"scans", scans}, {"reuses", reuses}};
}

/// Of each operation, and of `open`.
Json describeOperations() {
  Json all;
  for (const OperationInfo* kind : operations()) {
    const std::unique_ptr<Operation> operation = kind->make();
    Options options;
    operation->declare(options);
    all.add(std::string(kind->name), describeKeywords(options, kind->scans, kind->reuses()));
  }
  OpenOptions reading;
  Options options;
  declareOpenOptions(options, reading);
  all.add("open", describeKeywords(options, false, false));
  return all;
}

Json benchmarkOf(const HeldSnapshot& dataset, const std::string& filter, const std::string& python) {
  if (dataset->path.empty())
    throw Error(ErrorKind::Argument, "only a whole dataset on disk can be measured", dataset->name);
  return watched("Measuring", [&](const Job& job) {
    const BenchmarkRun run = measureOn(*dataset->service(), {{"", filter, dataset->path, python}}, job);
    return reportJson(run, Comparison::of(run, {}));
  });
}

}  // namespace

void bindOperations(nb::module_& module, SnapshotClass& snapshot) {
  nb::class_<LaterNodes>(module, "LaterNodes").def("make", [](const LaterNodes& nodes) {
    return watched("Listing", [&](const Job& /*job*/) { return (*nodes.make)(); });
  });
  module.def("run", runOperation);
  module.def("operations", describeOperations);
  snapshot.def("kept_since", [](const HeldSnapshot& dataset) { return dataset->keptSince(); })
      .def("benchmark", benchmarkOf);
}

}  // namespace tdscope::python
