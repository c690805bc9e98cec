#include "bench/reference/harness.h"

#include <algorithm>
#include <chrono>

#include "bench/cases.h"

namespace tdscope::bench {

void timeInBatches(benchmark::State& state, const Batch& batch, const Batch& prepare, std::int64_t longest) {
  constexpr double kBatchNanoseconds = 50'000;
  const auto nanosecondsEach = [&](std::int64_t iterations) {
    const auto start = std::chrono::steady_clock::now();
    batch(iterations);
    return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count() /
           static_cast<double>(iterations);
  };
  std::int64_t size = 1;
  for (; size < longest; size *= 2) {
    if (prepare) prepare(size);
    if (nanosecondsEach(size) * static_cast<double>(size) >= kBatchNanoseconds) break;
  }
  const std::int64_t fullSize = size;
  double slowest = 0;
  // The last batch is cut to fit, since all repetitions must have the same number of iterations.
  for (std::int64_t left = state.max_iterations; state.KeepRunningBatch(size = std::clamp<std::int64_t>(left, 1, size));
       left -= size) {
    if (prepare) {
      state.PauseTiming();
      prepare(size);
      state.ResumeTiming();
    }
    const double each = nanosecondsEach(size);
    if (size == fullSize || slowest == 0) slowest = std::max(slowest, each);
  }
  state.counters["max_ns"] = slowest;
}

void defineRun(const std::string& name, const std::function<bool(benchmark::State&)>& run) {
  benchmark::RegisterBenchmark(("tensordict/" + name).c_str(), [run](benchmark::State& state) {
    try {
      if (!run(state)) state.SkipWithError("the result is wrong");
    } catch (const std::exception& error) {
      state.SkipWithError(error.what());
    }
  });
}

void registerReferenceCases() {
  defineAccessCases();
  defineCommonCases();
  defineMappedCases();
  defineShapeCases();
  defineDistributedCase();
  defineStepCases();
}

}  // namespace tdscope::bench
