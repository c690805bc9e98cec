#include "bench/support/workbench.h"

#include <malloc.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <random>

#include "core/base/error.h"
#include "core/base/scratch_folder.h"
#include "core/base/staged_output.h"
#include "core/base/text.h"
#include "core/benchmarks/runner.h"
#include "core/formats/memmap/memmap_writer.h"
#include "core/tensor/sources/derived.h"

namespace tdscope::bench {
namespace {

std::string setting(const char* name, const char* fallback) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : fallback;
}

double secondsThenTidy(const Timed& timed, const Timed& tidy) {
  const double seconds = secondsOf(timed);
  if (tidy) tidy();
  return seconds;
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

}  // namespace

std::string scratchPath() {
  static const ScratchFolder folder(benchmarkScratchParent({}), "tdscope-bench-");
  static int next = 0;
  return folder.path() + "/" + std::to_string(next++);
}

std::string savedScratch(const TensorDict& dict) {
  std::string path = scratchPath();
  writeStaged({path}, {}, [&](const std::string& staged) {
    writeMemmapFolder(layOutMemmap(dict), staged, LeafContent::Values, {});
  });
  return path;
}

Tensor noiseLeaf(DType dtype, std::int64_t byteSize) {
  std::mt19937 random(1);  // NOLINT(cert-msc*): the same data on every run
  std::normal_distribution<double> normal(isIntegral(dtype) ? 40 : 0, 20);
  std::vector<double> values(kNoisePeriod);
  for (double& value : values) value = dtype == DType::Bool ? static_cast<double>(random() % 2) : normal(random);
  const std::int64_t count = byteSize / itemBytes(dtype);
  const Tensor period = Tensor::copyOf(std::as_bytes(std::span(values)), DType::Float64, {kNoisePeriod});
  const std::vector<Tensor> periods(static_cast<std::size_t>(ceilDiv(count, kNoisePeriod)), castLazily(period, dtype));
  return concatenated(periods, dtype)[{Slice{0, count}}];
}

void removeScratch(const std::string& path) { std::filesystem::remove_all(path); }

std::int64_t largeLeafBytes() { return parseInteger(setting("TDSCOPE_BENCH_MIB", "2048"), "TDSCOPE_BENCH_MIB") * kMiB; }

const std::string& largeLeaf(DType dtype) {
  static std::string path;
  static std::optional<DType> held;
  if (held == dtype) return path;
  if (held) removeScratch(path);
  TensorDict dict;
  dict.set({"x"}, noiseLeaf(dtype, largeLeafBytes()));
  path = savedScratch(dict);
  held = dtype;
  return path;
}

std::string savedShortEpisodes(std::int64_t steps) {
  TensorDict dict(DictTraits{{steps}});
  dict.set({"next", "done"}, noiseLeaf(DType::Bool, steps));
  dict.set({"next", "reward"}, noiseLeaf(DType::Float32, 4 * steps));
  return savedScratch(dict);
}

const std::string& manyLeaves(int count) {
  static std::map<int, std::string> paths;
  if (paths.contains(count)) return paths[count];
  const Tensor leaf = reshaped(noiseLeaf(DType::Float32, 4 * kKiB), {256, 4});
  TensorDict dict(DictTraits{{256}});
  for (int i = 0; i < count; ++i) dict.set({"leaf" + std::to_string(i)}, leaf);
  paths[count] = savedScratch(std::exchange(dict, {}));
  ::malloc_trim(0);
  return paths[count];
}

double secondsOf(const Timed& timed) {
  const auto start = std::chrono::steady_clock::now();
  timed();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void timeAgainstFloor(benchmark::State& state, const Timed& work, const Timed& floor, const Timed& tidy) {
  std::vector<double> workSeconds;
  std::vector<double> floorSeconds;
  secondsThenTidy(floor, tidy);  // warms the cache and starts the threads
  for ([[maybe_unused]] const auto iteration : state) {
    state.SetIterationTime(workSeconds.emplace_back(secondsThenTidy(work, tidy)));
    floorSeconds.push_back(secondsThenTidy(floor, tidy));
  }
  state.counters["max_ns"] = 1e9 * std::ranges::max(workSeconds);
  state.counters["floor_ms"] = 1000 * median(floorSeconds);
  state.counters["x_floor"] = median(workSeconds) / median(floorSeconds);
}

void registerComparison(const std::string& name, const std::function<void(benchmark::State&)>& run, int rounds) {
  const auto guarded = [run](benchmark::State& state) {
    try {
      run(state);
    } catch (const Error& error) {
      state.SkipWithError(error.what());
    }
    ::malloc_trim(0);  // so that the next case's memory is its own
  };
  benchmark::RegisterBenchmark(name.c_str(), guarded)
      ->UseManualTime()
      ->Iterations(rounds)
      ->Unit(benchmark::kMillisecond);
}

}  // namespace tdscope::bench
