#pragma once
#include <functional>

#include "core/base/job.h"
#include "core/vocabulary/requests/benchmarks.h"

namespace tdscope {

/// TDSCOPE_BENCH, or else tdscope-bench-views or tdscope-bench beside the running program. Blocks.
[[nodiscard]] std::string benchmarkProgram();

[[nodiscard]] std::vector<std::string> listBenchmarks(const BenchmarkListRequest& request, const Job& job);
[[nodiscard]] BenchmarkRun runBenchmarks(const BenchmarkRequest& request, const Job& job,
                                         const std::function<void(BenchmarkRun)>& onDraft);

/// Where scratch files go: TDSCOPE_BENCH_DIR, or else /var/tmp. Throws Error if that is inside `dataset`.
[[nodiscard]] std::string benchmarkScratchParent(const std::string& dataset);

}  // namespace tdscope
