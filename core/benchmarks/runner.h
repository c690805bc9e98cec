#pragma once
#include <functional>

#include "core/base/job.h"
#include "core/benchmarks/results.h"

namespace tdscope {

struct BenchmarkRequest {
  std::string group;    ///< What a case's name has before its first slash. Empty for all.
  std::string filter;   ///< Words that the name must hold.
  std::string dataset;  ///< If set, the cases are those that measure this dataset.
  int repetitions = 1;
  double secondsEach = 0.1;  ///< The least time for a case that chooses its own number of iterations.

  [[nodiscard]] bool wants(std::string_view name) const;
};

/// TDSCOPE_BENCH, or else tdscope-bench-views or tdscope-bench beside the running program. Blocks.
[[nodiscard]] std::string benchmarkProgram();

// These start that program as a child process. They block, and throw Error if it cannot be started or has no such case.

/// The names that the request wants. Also throws Cancelled.
[[nodiscard]] std::vector<std::string> listBenchmarks(const BenchmarkRequest& request, const Job& job);
/// Calls `progress` with the run so far as cases finish. A crash or a cancel gives those cases, and a problem.
[[nodiscard]] BenchmarkRun runBenchmarks(const BenchmarkRequest& request, const Job& job,
                                         const std::function<void(const BenchmarkRun&)>& progress = {});

/// Where scratch files go: TDSCOPE_BENCH_DIR, or else /var/tmp. Throws Error if that is inside `dataset`.
[[nodiscard]] std::string benchmarkScratchParent(const std::string& dataset);

}  // namespace tdscope
