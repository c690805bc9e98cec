#include "core/benchmarks/runner.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <cstdlib>

#include "core/base/child_process.h"
#include "core/base/error.h"
#include "core/base/scratch_folder.h"
#include "core/base/text.h"
#include "core/benchmarks/results_file.h"

namespace tdscope {
namespace {

std::vector<std::string> commandFor(const BenchmarkRequest& request) {
  std::vector<std::string> command{benchmarkProgram()};
  if (!request.dataset.empty()) command.push_back("--dataset=" + request.dataset);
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

}  // namespace

bool BenchmarkRequest::wants(std::string_view name) const {
  const std::vector<std::string_view> words = split(filter, ' ');
  return (group.empty() || name.substr(0, name.find('/')) == group) &&
         std::ranges::all_of(words, [&](std::string_view word) { return name.find(word) != std::string_view::npos; });
}

std::string benchmarkProgram() {
  const char* chosen = std::getenv("TDSCOPE_BENCH");
  if (chosen != nullptr) return chosen;
  const std::string plain = parentPath(resolvedPath("/proc/self/exe")) + "/tdscope-bench";
  return fileStatus(plain + "-views") ? plain + "-views" : plain;
}

std::string benchmarkScratchParent(const std::string& dataset) {
  const char* chosen = std::getenv("TDSCOPE_BENCH_DIR");
  std::string parent = resolvedPath(chosen != nullptr ? chosen : "/var/tmp");
  if (!dataset.empty() && (parent + "/").starts_with(resolvedPath(dataset) + "/"))
    throw Error(ErrorKind::Refused, "is inside the dataset; set TDSCOPE_BENCH_DIR to a folder outside it", parent);
  return parent;
}

std::vector<std::string> listBenchmarks(const BenchmarkRequest& request, const Job& job) {
  std::vector<std::string> command = commandFor(request);
  command.emplace_back("--benchmark_list_tests=true");
  std::string listed;
  const std::string failure = runChild(command, {}, job, [&](std::string_view text) { listed += text; });
  if (!failure.empty()) throw Error(ErrorKind::Unavailable, failure, command.front());
  std::vector<std::string> names;
  for (const std::string_view line : split(listed, '\n')) {
    if (!line.empty() && request.wants(line)) names.emplace_back(line);
  }
  if (names.empty()) throw Error(ErrorKind::Argument, "no benchmark case matches");
  return names;
}

BenchmarkRun runBenchmarks(const BenchmarkRequest& request, const Job& job,
                           const std::function<void(const BenchmarkRun&)>& progress) {
  // Ours to remove, since a child that is killed cannot.
  const ScratchFolder scratch(benchmarkScratchParent(request.dataset), "tdscope-bench-");
  const std::vector<std::string> names = listBenchmarks(request, job);
  std::vector<std::string> command = commandFor(request);
  command.insert(command.end(), {"--benchmark_format=json", "--benchmark_filter=" + patternOf(names),
                                 fmt::format("--benchmark_repetitions={}", request.repetitions),
                                 fmt::format("--benchmark_min_time={}", request.secondsEach)});
  const std::string title = fmt::format("tdscope, {:%Y-%m-%d %H:%M:%S}", fmt::localtime(std::time(nullptr)));
  ResultsReader reader;
  BenchmarkRun run{title, request.dataset};
  const auto take = [&](std::string_view text) {
    if (!reader.feed(text)) return;
    job.advance(std::ssize(reader.run().cases) - std::ssize(run.cases), std::ssize(names));
    run.cases = reader.run().cases;
    if (progress) progress(run);
  };
  try {
    run.problem = runChild(command, {"TDSCOPE_BENCH_DIR=" + scratch.path()}, job, take);
  } catch (const Cancelled&) {
    run.problem = "was cancelled";
  }
  reader.finish();
  if (run.problem.empty() && !reader.run().problem.empty()) run.problem = "gave output that " + reader.run().problem;
  if (!run.problem.empty())
    run.problem = fmt::format("after {} of {} cases, {} {}", run.cases.size(), names.size(), fileName(command.front()),
                              run.problem);
  return run;
}

}  // namespace tdscope
