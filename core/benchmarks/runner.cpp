#include "core/benchmarks/runner.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <span>

#include "core/base/child_process.h"
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/installation.h"
#include "core/base/scratch_folder.h"
#include "core/base/text.h"
#include "core/benchmarks/reference_table.h"
#include "core/benchmarks/results_file.h"

namespace tdscope {
namespace {

std::vector<std::string> commandFor(const BenchmarkCases& cases) {
  std::vector<std::string> command{benchmarkProgram()};
  if (!cases.dataset.empty()) command.push_back("--dataset=" + cases.dataset);
  if (!cases.dataset.empty() && !cases.python.empty()) command.push_back("--python=" + cases.python);
  return command;
}

std::string patternOf(const std::vector<std::string>& names) {
  std::string pattern;
  for (const std::string& name : names) {
    pattern += pattern.empty() ? "^(" : "|";
    for (const char letter : name) {
      if (std::string_view("\\^$.|?*+()[{").find(letter) != std::string_view::npos) pattern += '\\';
      pattern += letter;
    }
  }
  return pattern + ")$";
}

/// A reference case takes micro- or nanoseconds, and a shared machine runs such code up to half as fast for seconds on
/// end. So its time is spent in short passes over all the cases, each in a new process, and its quickest pass counts.
constexpr double kSecondsEachPass = 0.1 / 30;

void keepQuickest(BenchmarkRun& run, const CaseResult& pass, std::size_t repetition) {
  const auto known = std::ranges::find(run.cases, pass.name, &CaseResult::name);
  if (known == run.cases.end()) {
    run.cases.push_back(pass);
  } else if (!pass.ran()) {
    *known = pass;
  } else if (known->ran()) {
    known->seconds.resize(repetition + 1, pass.meanSeconds());
    known->seconds.back() = std::min(known->seconds.back(), pass.meanSeconds());
    known->maxSeconds = std::max(known->maxSeconds, pass.maxSeconds);
    known->yardstickSeconds = std::min(known->yardstickSeconds, pass.yardstickSeconds);
  }
}

/// One request, from its first child process to its last. It stops at the first problem.
class Measurement {
 public:
  Measurement(const BenchmarkRequest& request, const Job& job, const std::function<void(BenchmarkRun)>& onDraft)
      : m_request(request),
        m_job(job),
        m_onDraft(onDraft),
        m_scratch(benchmarkScratchParent(request.cases.dataset), "tdscope-bench-"),
        m_run{fmt::format("tdscope, {:%Y-%m-%d %H:%M:%S}", localTime()), request.cases.dataset} {}

  BenchmarkRun measure(const std::vector<std::string>& names) {
    std::vector<std::string> reference;
    std::vector<std::string> others;
    const BenchmarkCases referenceCases{std::string(kReferenceGroup)};
    for (const std::string& name : names) (referenceCases.includes(name) ? reference : others).push_back(name);
    m_caseCount = std::ssize(names);
    if (!reference.empty()) measureInPasses(reference);
    if (!others.empty() && m_run.problem.empty()) measureOnce(others);
    if (!m_run.problem.empty())
      m_run.problem = fmt::format("after {} of {} cases, {} {}", m_run.cases.size(), names.size(),
                                  fileName(benchmarkProgram()), m_run.problem);
    return m_run;
  }

 private:
  /// Also told how many of them are new.
  using OnCases = std::function<void(const std::vector<CaseResult>&, std::int64_t)>;

  void measureInPasses(const std::vector<std::string>& names) {
    constexpr double kMostPasses = 1000;
    const auto passes = std::llround(std::clamp(m_request.secondsEach / kSecondsEachPass, 1.0, kMostPasses));
    const std::int64_t allPasses = passes * m_request.repetitions;
    m_stepsEachCase = allPasses;
    for (std::int64_t pass = 0; pass < allPasses && m_run.problem.empty(); ++pass) {
      const auto take = [&](const std::vector<CaseResult>& cases, std::int64_t newCount) {
        for (const CaseResult& result : std::span(cases).last(static_cast<std::size_t>(newCount)))
          keepQuickest(m_run, result, static_cast<std::size_t>(pass / passes));
        m_job.advance(newCount, m_caseCount * m_stepsEachCase);
        if (pass == 0 || cases.size() == names.size()) showDraft();
      };
      runProgram(names, 1, m_request.secondsEach / static_cast<double>(passes), take);
    }
  }

  void measureOnce(const std::vector<std::string>& names) {
    const std::size_t earlierCount = m_run.cases.size();
    const auto take = [&](const std::vector<CaseResult>& cases, std::int64_t newCount) {
      m_run.cases.resize(earlierCount);
      m_run.cases.insert(m_run.cases.end(), cases.begin(), cases.end());
      m_job.advance(newCount * m_stepsEachCase, m_caseCount * m_stepsEachCase);
      showDraft();
    };
    runProgram(names, m_request.repetitions, m_request.secondsEach, take);
  }

  void runProgram(const std::vector<std::string>& names, int repetitions, double secondsEach, const OnCases& onCases) {
    std::vector<std::string> command = commandFor(m_request.cases);
    command.insert(command.end(), {"--benchmark_format=json", "--benchmark_filter=" + patternOf(names),
                                   fmt::format("--benchmark_repetitions={}", repetitions),
                                   fmt::format("--benchmark_min_time={}", secondsEach)});
    ResultsReader reader;
    const auto read = [&](std::string_view text) {
      const std::int64_t countBefore = std::ssize(reader.run().cases);
      if (reader.feed(text)) onCases(reader.run().cases, std::ssize(reader.run().cases) - countBefore);
    };
    try {
      m_run.problem = runChild(command, {"TDSCOPE_BENCH_DIR=" + m_scratch.path()}, m_job, read);
    } catch (const Cancelled&) {
      m_run.problem = "was cancelled";
    }
    reader.finish();
    if (m_run.problem.empty() && !reader.run().problem.empty())
      m_run.problem = "gave output that " + reader.run().problem;
  }

  void showDraft() const {
    if (m_onDraft) m_onDraft(m_run);
  }

  const BenchmarkRequest& m_request;
  const Job& m_job;
  const std::function<void(BenchmarkRun)>& m_onDraft;
  ScratchFolder m_scratch;  // ours to remove, since a child that is killed cannot
  BenchmarkRun m_run;
  std::int64_t m_caseCount = 0;
  std::int64_t m_stepsEachCase = 1;  // of progress
};

}  // namespace

std::string benchmarkProgram() {
  const char* chosen = std::getenv("TDSCOPE_BENCH");
  if (chosen != nullptr) return chosen;
  const std::string plain = installation().programFolder + "/tdscope-bench";
  return fileStatus(plain + "-views") ? plain + "-views" : plain;
}

std::string benchmarkScratchParent(const std::string& dataset) {
  const char* chosen = std::getenv("TDSCOPE_BENCH_DIR");
  std::string parent = resolvedPath(chosen != nullptr ? chosen : "/var/tmp");
  if (!dataset.empty() && (parent + "/").starts_with(resolvedPath(dataset) + "/"))
    throw Error(ErrorKind::Refused, "is inside the dataset; set TDSCOPE_BENCH_DIR to a folder outside it", parent);
  return parent;
}

std::vector<std::string> listBenchmarks(const BenchmarkListRequest& request, const Job& job) {
  std::vector<std::string> command = commandFor(request.cases);
  command.emplace_back("--benchmark_list_tests=true");
  std::string listed;
  const std::string failure = runChild(command, {}, job, [&](std::string_view text) { listed += text; });
  if (!failure.empty()) throw Error(ErrorKind::Unavailable, failure, command.front());
  std::vector<std::string> names;
  for (const std::string_view line : split(listed, '\n')) {
    if (!line.empty() && request.cases.includes(line)) names.emplace_back(line);
  }
  if (names.empty()) throw Error(ErrorKind::Argument, "no benchmark case matches");
  return names;
}

BenchmarkRun runBenchmarks(const BenchmarkRequest& request, const Job& job,
                           const std::function<void(BenchmarkRun)>& onDraft) {
  Measurement measurement(request, job, onDraft);
  return measurement.measure(listBenchmarks({request.cases}, job));
}

}  // namespace tdscope
