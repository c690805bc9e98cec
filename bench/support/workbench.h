#pragma once
#include <benchmark/benchmark.h>

#include <functional>
#include <string>

#include "core/dict/dataset.h"

namespace tdscope::bench {

/// A new path in a scratch folder that is removed at exit. The folder is made in TDSCOPE_BENCH_DIR, or /var/tmp.
[[nodiscard]] std::string scratchPath();
/// Writes a memmap folder at such a path, and flushes it.
[[nodiscard]] std::string savedScratch(const TensorDict& dict);
void removeScratch(const std::string& path);

/// The size of a large leaf: TDSCOPE_BENCH_MIB, or 2 GiB.
[[nodiscard]] std::int64_t largeLeafBytes();
inline constexpr std::int64_t kNoisePeriod = 1'000'003;
/// One dimension of noise, which is made when read.
[[nodiscard]] Tensor noiseLeaf(DType dtype, std::int64_t byteSize);
/// A scratch folder of so many steps, half of which end an episode.
[[nodiscard]] std::string savedShortEpisodes(std::int64_t steps);
/// The path of a cached dataset with one large leaf "x" of noise. It lasts until one of another dtype is asked for.
[[nodiscard]] const std::string& largeLeaf(DType dtype);
inline constexpr int kManyLeaves = 10'000;
/// The path of a dataset of that many small leaves.
[[nodiscard]] const std::string& manyLeaves(int count = kManyLeaves);

using Timed = std::function<void()>;
[[nodiscard]] double secondsOf(const Timed& timed);
/// Runs `work` and `floor` in turn, so that both meet the same conditions. The time reported is the work's; the
/// counters are the floor's median time and the ratio of the medians. `tidy` runs, untimed, after each of them.
void timeAgainstFloor(benchmark::State& state, const Timed& work, const Timed& floor, const Timed& tidy = {});

/// For a case that times its own rounds, as timeAgainstFloor() does. An Error from it makes the case an error.
void registerComparison(const std::string& name, const std::function<void(benchmark::State&)>& run, int rounds = 9);

}  // namespace tdscope::bench
