#pragma once
#include "core/benchmarks/comparison.h"

namespace tdscope {

/// What the cases that measured a user's dataset come to, in plain sentences. Empty for any other run.
[[nodiscard]] std::vector<std::string> concludeAboutDataset(const BenchmarkRun& run);
/// The mean, and the cases that changed most. Empty if no case is compared.
[[nodiscard]] std::vector<std::string> concludeAboutChange(const Comparison& comparison);

}  // namespace tdscope
