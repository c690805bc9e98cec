#include <algorithm>

#include "core/base/file.h"
#include "core/base/text.h"
#include "core/benchmarks/conclusions.h"
#include "core/benchmarks/kept_runs.h"
#include "core/benchmarks/reference_table.h"
#include "core/benchmarks/report.h"
#include "core/benchmarks/results_file.h"
#include "core/operations/measure.h"
#include "core/operations/operation.h"
#include "core/operations/text_table.h"

namespace tdscope {

namespace {

BenchmarkRun namedResults(const std::string& name, const std::string& dataset) {
  if (name == "none") return {};
  if (name == "previous") return latestResults(keptRuns(), dataset);
  if (name == "reference") return referenceRun();
  return name == "reference-before" ? referenceRun(ReferenceColumn::Before) : readResults(name);
}

BenchmarkRun savedResults(const std::string& name, const BenchmarkCases& cases) {
  BenchmarkRun results = namedResults(name, cases.dataset);
  std::erase_if(results.cases, [&](const CaseResult& each) { return !cases.includes(each.name); });
  return results;
}

/// With its path resolved, since earlier runs are found by that.
Place locateDataset(FrontEnd& frontEnd, const std::string& text) {
  const Place place = frontEnd.locate(text);
  if (place.service->remote() == nullptr) return {place.service, resolvedPath(place.path)};
  return {place.service, place.service->ask(OpenRequest{place.path, {}, true}).opened.at(0).facts.path};
}

std::string describeComparison(const BenchmarkRun& results, const Comparison& comparison) {
  TextTable table("lrrrrrl", {"NAME", "MAX", "MEAN", "OPS", "OPS ON BASELINE", "CHANGE", "NOTE"});
  for (const ComparedCase& compared : comparison.cases) {
    const auto cells = reportCells(compared);
    table.addRow({cells.begin(), cells.end()});
  }
  std::string text = table.render() + "\n" + comparison.headline() + "\n";
  if (comparison.meanRatio()) text += printable(comparison.meanSentence()) + "\n";
  for (const std::string& conclusion : concludeAboutDataset(results)) text += printable(conclusion) + "\n";
  return text;
}

class BenchOperation final : public Operation {
 public:
  void declare(Options& options) override {
    constexpr std::int64_t kMostRepetitions = 100;
    options.add("group", m_group, "The cases to run: tensordict (the default), another group, or all");
    options.add("filter", m_filter, "Only cases whose name holds these words");
    options.add("dataset", m_dataset, "Measure this dataset instead; nothing is written inside it").path();
    options.add("python", m_request.cases.python, "Also time tensordict in this Python").path().needs("dataset");
    options.add("repetitions", m_request.repetitions, "Run each case this many times, to learn its spread")
        .within(1, kMostRepetitions);
    options.add("seconds", m_request.secondsEach, "The least time for each case");
    options
        .add("baseline", m_baseline,
             "previous (the default), none, reference, reference-before, or a JSON file of Google Benchmark or "
             "pytest-benchmark")
        .path();
    options.add("results", m_results, "Compare these, named in the same way, and run nothing").path();
    options.add("output", m_output, "Also write the table as .md, .csv or .json").orLetter('o').path();
    options.add("list", m_lists, "Only list the cases");
  }

  ExitStatus run(const Target& /*target*/, FrontEnd& frontEnd, const Job& job) override {
    BenchmarkCases& cases = m_request.cases;
    cases.group =
        lowerCased(m_group.value_or(m_dataset || m_results || m_filter ? "all" : std::string(kReferenceGroup)));
    if (cases.group == "all") cases.group.clear();
    cases.filter = m_filter.value_or("");
    const auto [service, dataset] =
        m_dataset ? locateDataset(frontEnd, *m_dataset) : Place{frontEnd.connections().local()};
    cases.dataset = dataset;
    if (m_lists) {
      const std::vector<std::string> names = service->ask(BenchmarkListRequest{cases}, frontEnd.job("Listing"));
      frontEnd.present({[&] {
                          return Json::Object{{"names", names}};
                        },
                        {},
                        [&](Answer::Print print) { print(printableLines(join(names, "\n")) + "\n"); }});
      return ExitStatus::Done;
    }
    if (m_output) checkReportName(*m_output);
    const BenchmarkRun baseline =
        namedResults(m_baseline.value_or(m_results ? "none" : "previous"), service->addressOf(dataset));
    if (!baseline.problem.empty())
      frontEnd.tell(FrontEnd::Message::Omission, baseline.problem);  // now, since measuring takes long
    const BenchmarkRun results =
        m_results ? savedResults(*m_results, {cases.group, cases.filter, service->addressOf(dataset)})
                  : measure(*service, frontEnd, job);
    const Comparison comparison = Comparison::of(results, baseline);
    frontEnd.present({[&] { return reportJson(results, comparison); },
                      {},
                      [&](Answer::Print print) { print(describeComparison(results, comparison)); }});
    if (m_output) writeReport(*m_output, results, comparison);
    if (!results.problem.empty()) frontEnd.tell(FrontEnd::Message::Omission, results.problem);
    if (!baseline.problem.empty() || !results.problem.empty()) return ExitStatus::Failed;
    const bool stoppedWorking = std::ranges::any_of(
        comparison.cases, [](const ComparedCase& each) { return each.baselineOps && !each.result.ran(); });
    return stoppedWorking || comparison.count(Verdict::Worsened) > 0 ? ExitStatus::Findings : ExitStatus::Done;
  }

 private:
  BenchmarkRun measure(Service& service, FrontEnd& frontEnd, const Job& job) const {
    BenchmarkRun results = measureOn(service, m_request, job);
    try {
      keepRun(results);
    } catch (const Error& error) {
      frontEnd.tellError(error);
    }
    return results;
  }

  BenchmarkRequest m_request;
  std::optional<std::string> m_group;
  std::optional<std::string> m_filter;
  std::optional<std::string> m_dataset;
  std::optional<std::string> m_baseline;
  std::optional<std::string> m_results;
  std::optional<std::string> m_output;
  bool m_lists = false;
};

}  // namespace

extern const OperationInfo kBenchOperation{.name = "bench",
                                           .summary = "Run benchmarks, and compare them with a baseline",
                                           .example = "bench --filter getitem --repetitions 5 -o table.md",
                                           .make = makeOperation<BenchOperation>,
                                           .activity = "Measuring",
                                           .takes = Takes::Nothing};

}  // namespace tdscope
