#include "bench/reference/harness.h"

#include <algorithm>
#include <chrono>
#include <limits>
#include <map>
#include <memory>
#include <vector>

#include "bench/cases.h"

namespace tdscope::bench {
namespace {

/// Until a process has freed one large block, glibc hands freed memory back to the kernel at once, and a case's time
/// would depend on which cases ran before it. time_python.py does the same.
void settleAllocator() {
  constexpr std::size_t kLargeBlockBytes = 8 << 20;
  std::vector<char> block;
  block.reserve(kLargeBlockBytes);
  benchmark::DoNotOptimize(block.data());
}

/// Times work that is like the cases' but never changes, so that a comparison can tell a slower machine from slower
/// code.
double yardstickNanoseconds() {
  const auto start = std::chrono::steady_clock::now();
  for (int round = 0; round < 20; ++round) {
    std::map<std::string, std::shared_ptr<int>> entries;
    for (int i = 0; i < 12; ++i) entries[std::to_string(i)] = std::make_shared<int>(i);
    auto copy = entries;
    benchmark::DoNotOptimize(&copy);
  }
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

void timeInBatches(benchmark::State& state, const Batch& batch, const Batch& prepare, std::int64_t longest) {
  constexpr double kBatchNanoseconds = 50'000;
  constexpr std::int64_t kRoundsEachYardstick = 4;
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
  double quickest = std::numeric_limits<double>::infinity();
  double slowest = 0;
  double yardstick = quickest;
  std::int64_t iterationsLeft = state.max_iterations;
  for (std::int64_t round = 0;; ++round) {
    // The last batch is cut to fit, since all repetitions must have the same number of iterations.
    const std::int64_t iterations = std::clamp<std::int64_t>(iterationsLeft, 1, size);
    if (!state.KeepRunningBatch(iterations)) break;
    iterationsLeft -= iterations;
    if (prepare) {
      state.PauseTiming();
      prepare(iterations);
      state.ResumeTiming();
    }
    const double each = nanosecondsEach(iterations);
    if (round % kRoundsEachYardstick == 0) {
      state.PauseTiming();
      yardstick = std::min(yardstick, yardstickNanoseconds());
      state.ResumeTiming();
    }
    if (iterations < size && slowest > 0) continue;  // too short to time well
    quickest = std::min(quickest, each);
    slowest = std::max(slowest, each);
  }
  state.counters["min_ns"] = quickest;
  state.counters["max_ns"] = slowest;
  state.counters["yardstick_ns"] = yardstick;
}

void defineRun(const std::string& name, const std::function<bool(benchmark::State&)>& run) {
  benchmark::RegisterBenchmark(("tensordict/" + name).c_str(), [run](benchmark::State& state) {
    settleAllocator();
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
