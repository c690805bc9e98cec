#include "core/benchmarks/kept_runs.h"

#include <fmt/format.h>

#include <chrono>
#include <filesystem>

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/installation.h"
#include "core/base/staged_output.h"
#include "core/benchmarks/results_file.h"

namespace tdscope {
namespace {

std::string keptFolder() { return stateFolder().empty() ? "" : stateFolder() + "/benchmarks"; }

/// Newest first, since they are named by the time.
std::vector<std::string> keptFiles() {
  std::vector<std::string> paths;
  const std::string folder = keptFolder();
  if (std::error_code ignored; !std::filesystem::is_directory(folder, ignored)) return paths;
  for (const std::string& name : listFolder(folder)) {
    if (name.starts_with("run-") && name.ends_with(".json")) paths.insert(paths.begin(), folder + "/" + name);
  }
  return paths;
}

}  // namespace

void keepRun(const BenchmarkRun& run) {
  if (run.cases.empty()) return;
  if (keptFolder().empty()) throw Error(ErrorKind::Unavailable, "the run cannot be kept, since HOME is not set");
  const auto now =
      std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::system_clock::now().time_since_epoch());
  writeStaged({fmt::format("{}/run-{:020}.json", keptFolder(), now.count()), OutputKind::File, run.dataset}, {},
              [&](const std::string& staged) { writeNewFile(staged, toJson(run).dump()); });
  const std::vector<std::string> paths = keptFiles();
  std::error_code ignored;
  for (std::size_t i = kMostKeptRuns; i < paths.size(); ++i) std::filesystem::remove(paths[i], ignored);
}

std::vector<BenchmarkRun> keptRuns() {
  std::vector<BenchmarkRun> runs;
  for (const std::string& path : keptFiles()) {
    try {
      runs.push_back(readResults(path));
    } catch (const Error&) {
      continue;
    }
  }
  return runs;
}

BenchmarkRun latestResults(const std::vector<BenchmarkRun>& runs, const std::string& dataset) {
  BenchmarkRun latest{"each case's previous run", dataset};
  for (const BenchmarkRun& run : runs) {
    for (const CaseResult& result : run.cases) {
      if (run.dataset == dataset && result.ran() && latest.find(result.name) == nullptr) latest.cases.push_back(result);
    }
  }
  return latest;
}

}  // namespace tdscope
