#pragma once
#include "core/benchmarks/results.h"

namespace tdscope {

/// What the cases that measured a user's dataset come to, in plain sentences. Empty for any other run.
[[nodiscard]] std::vector<std::string> concludeAboutDataset(const BenchmarkRun& run);

}  // namespace tdscope
