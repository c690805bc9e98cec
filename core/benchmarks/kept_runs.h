#pragma once
#include "core/vocabulary/results/benchmark_results.h"

namespace tdscope {

// Runs are kept as results files in $XDG_STATE_HOME/tdscope/benchmarks. These block.

inline constexpr std::size_t kMostKeptRuns = 40;

/// Removes the oldest past kMostKeptRuns. Throws Error.
void keepRun(const BenchmarkRun& run);
/// Newest first. One that cannot be read is left out.
[[nodiscard]] std::vector<BenchmarkRun> keptRuns();
/// For each case, its newest result among `runs` of the same dataset, so that a run of a few cases hides no others.
[[nodiscard]] BenchmarkRun latestResults(const std::vector<BenchmarkRun>& runs, const std::string& dataset);

}  // namespace tdscope
