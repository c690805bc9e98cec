#include "app/answers/text_table.h"
#include "app/cli/command.h"
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/benchmarks/conclusions.h"
#include "core/benchmarks/kept_runs.h"
#include "core/benchmarks/reference_table.h"
#include "core/benchmarks/report.h"
#include "core/benchmarks/results_file.h"
#include "core/operations/measure.h"
#include "core/vocabulary/requests/benchmarks.h"
#include "core/vocabulary/requests/opening.h"

namespace tdscope::cli {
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
Place locateDataset(Machines& machines, const std::string& text) {
  const Place place = machines.locate(text);
  if (place.service->remote() == nullptr) return {place.service, resolvedPath(place.path)};
  return {place.service, place.service->ask(OpenRequest{place.path, {}, true}).opened.at(0).facts.path};
}

class BenchCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.optional("--group", m_group, "The cases to run: tensordict (the default), another group, or all");
    arguments.optional("--filter", m_filter, "Only cases whose name holds these words");
    arguments.optionalPath("--dataset", m_dataset, "Measure this dataset instead; nothing is written inside it");
    arguments.optionalPath("--python", m_python, "With --dataset: also time tensordict in this Python");
    arguments.optional("--repetitions", m_repetitions, "Run each case this many times, to learn its spread");
    arguments.optional("--seconds", m_seconds, "The least time for each case; by default 0.1");
    arguments.optionalPath(
        "--baseline", m_baseline,
        "previous (the default), none, reference, reference-before, or a JSON file of Google Benchmark "
        "or pytest-benchmark");
    arguments.optionalPath("--results", m_results, "Compare these, named in the same way, and run nothing");
    arguments.optionalPath("-o,--output", m_output, "Also write the table as .md, .csv or .json");
    arguments.flag("--list", m_list, "Only list the cases");
  }

  ExitStatus run(Console& console, Machines& machines) override {
    BenchmarkRequest request = makeRequest();
    const auto [service, dataset] = m_dataset ? locateDataset(machines, *m_dataset) : Place{machines.local()};
    request.cases.dataset = dataset;
    if (m_list) {
      const std::vector<std::string> names = service->ask(BenchmarkListRequest{request.cases}, console.job("Listing"));
      console.print(console.wantsJson() ? Json().add("names", names).dump() + "\n"
                                        : printableLines(join(names, "\n")) + "\n");
      return ExitStatus::Done;
    }
    if (m_output) checkReportName(*m_output);
    const BenchmarkRun baseline =
        namedResults(m_baseline.value_or(m_results ? "none" : "previous"), service->addressOf(dataset));
    if (!baseline.problem.empty()) console.tell(baseline.problem);  // now, since measuring takes long
    BenchmarkRun results =
        m_results ? savedResults(*m_results, {request.cases.group, request.cases.filter, service->addressOf(dataset)})
                  : measure(*service, request, console);
    const Comparison comparison = Comparison::of(results, baseline);
    console.print(console.wantsJson() ? reportJson(results, comparison).dump() + "\n" : tableOf(results, comparison));
    if (m_output) writeReport(*m_output, results, comparison);
    if (!results.problem.empty()) console.tell(results.problem);
    if (!baseline.problem.empty() || !results.problem.empty()) return ExitStatus::Failed;
    const bool stoppedWorking = std::ranges::any_of(
        comparison.cases, [](const ComparedCase& each) { return each.baselineOps && !each.result.ran(); });
    return stoppedWorking || comparison.count(Verdict::Worsened) > 0 ? ExitStatus::Findings : ExitStatus::Done;
  }

 private:
  [[nodiscard]] BenchmarkRequest makeRequest() const {
    constexpr std::int64_t kMostRepetitions = 100;
    const bool namesOtherCases = m_dataset || m_results || m_filter;
    std::string group = m_group.value_or(namesOtherCases ? "all" : std::string(kReferenceGroup));
    if (group == "all") group.clear();
    BenchmarkRequest request{{group, m_filter.value_or("")}};
    const std::int64_t repetitions = parseInteger(m_repetitions.value_or("1"), "--repetitions");
    if (repetitions < 1 || repetitions > kMostRepetitions)
      throw Error(ErrorKind::Argument, "--repetitions takes 1 to " + formatCount(kMostRepetitions));
    request.repetitions = static_cast<int>(repetitions);
    if (m_python && !m_dataset) throw Error(ErrorKind::Argument, "--python needs --dataset");
    request.cases.python = m_python.value_or("");
    if (m_seconds) request.secondsEach = parseAmount(*m_seconds, "--seconds");
    return request;
  }

  static BenchmarkRun measure(Service& service, const BenchmarkRequest& request, Console& console) {
    BenchmarkRun results = measureOn(service, request, console.job("Measuring"));
    try {
      keepRun(results);
    } catch (const Error& error) {
      console.tell(error.what());  // the results are worth showing all the same
    }
    return results;
  }

  static std::string tableOf(const BenchmarkRun& results, const Comparison& comparison) {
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

  std::optional<std::string> m_group;
  std::optional<std::string> m_filter;
  std::optional<std::string> m_dataset;
  std::optional<std::string> m_python;
  std::optional<std::string> m_repetitions;
  std::optional<std::string> m_seconds;
  std::optional<std::string> m_baseline;
  std::optional<std::string> m_results;
  std::optional<std::string> m_output;
  bool m_list = false;
};

}  // namespace

const CommandInfo kBenchCommand{"bench", "Run benchmarks, and compare them with a baseline",
                                "bench --filter getitem --repetitions 5 -o table.md", makeCommand<BenchCommand>};

}  // namespace tdscope::cli
