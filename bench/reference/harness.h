#pragma once
#include <benchmark/benchmark.h>

#include <functional>
#include <string>

namespace tdscope::bench {

/// `work` is one iteration, and returns its result. `check` says whether the first result is right.
template <typename Work, typename Check>
struct Case {
  Work work;
  Check check;
};
template <typename Work, typename Check>
Case(Work, Check) -> Case<Work, Check>;

using Batch = std::function<void(std::int64_t iterations)>;
/// Runs batches that are long enough to time, and reports the mean of the quickest and of the slowest as the counters
/// min_ns and max_ns. `prepare` runs before each, untimed.
void timeInBatches(benchmark::State& state, const Batch& batch, const Batch& prepare = {}, std::int64_t longest = 4096);

/// Registers `tensordict/NAME`. An exception or a false return makes the case an error.
void defineRun(const std::string& name, const std::function<bool(benchmark::State&)>& run);

/// `make` sets up, untimed, and returns a Case.
template <typename Make>
void define(const std::string& name, Make make) {
  defineRun(name, [make](benchmark::State& state) {
    auto made = make();
    if (!made.check(made.work())) return false;
    timeInBatches(state, [&](std::int64_t iterations) {
      for (std::int64_t i = 0; i < iterations; ++i) {
        decltype(auto) result = made.work();
        benchmark::DoNotOptimize(&result);
      }
    });
    return true;
  });
}

void defineAccessCases();
void defineCommonCases();
void defineMappedCases();
void defineShapeCases();
void defineDistributedCase();
void defineStepCases();

}  // namespace tdscope::bench
