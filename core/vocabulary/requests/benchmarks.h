#pragma once
#include "core/vocabulary/results/benchmark_results.h"

namespace tdscope {

struct BenchmarkCases {
  std::string group;    ///< What a case's name has before its first slash. Empty for all.
  std::string filter;   ///< Words that the name must hold.
  std::string dataset;  ///< If set, the cases are those that measure the dataset at this path.
  std::string python;   ///< With a dataset: an interpreter that has tensordict, to time beside tdscope.

  [[nodiscard]] bool includes(std::string_view name) const;
};

// Both start the benchmark program as a child of the service, and fail if it has no such case.

struct BenchmarkListRequest {
  using Answer = std::vector<std::string>;

  BenchmarkCases cases;
};

/// A crash or a cancel gives the cases that finished, and a problem.
struct BenchmarkRequest {
  using Answer = BenchmarkRun;
  using Draft = BenchmarkRun;  ///< The run so far.

  BenchmarkCases cases;
  int repetitions = 1;
  double secondsEach = 0.1;  ///< The least time for a case that chooses its own number of iterations.

  [[nodiscard]] bool isValid() const { return repetitions >= 1 && secondsEach >= 0; }
};

}  // namespace tdscope
