// Work whose cost must follow its size. Each case runs at a tenth of its size too, so that the growth can be read off.

#include <algorithm>
#include <cmath>

#include "bench/cases.h"
#include "bench/support/workbench.h"
#include "core/analysis/statistics.h"
#include "core/check/check.h"
#include "core/dict/walk.h"
#include "core/episodes/table/episode_table.h"
#include "core/expression/expression.h"
#include "core/open/open.h"
#include "core/report/html_report.h"
#include "core/search/find.h"
#include "core/tensor/copy.h"
#include "core/tensor/create.h"
#include "core/tensor/reshape.h"
#include "core/tensor/sources/derived.h"

namespace tdscope::bench {
namespace {

constexpr std::int64_t kFrameBytes = 84 * 84 * 3;

/// `share` is 0.1 or 1.
using GrowingCase = std::function<void(benchmark::State&, double share)>;

void registerAtBothSizes(const std::string& name, const GrowingCase& run) {
  for (const double share : {0.1, 1.0})
    registerComparison("growth/" + name + (share < 1 ? "/1x" : "/10x"),
                       [=](benchmark::State& state) { run(state, share); });
}

std::int64_t shareOf(std::int64_t whole, double share) {
  return std::max<std::int64_t>(std::llround(static_cast<double>(whole) * share), 2);
}

/// Steps of pixels, of which the first `writtenRows` hold noise and the others are holes. Each `next` frame is the
/// following step's, so check has to compare them all.
std::string savedPixelSteps(std::int64_t writtenRows, std::int64_t capacity) {
  const Tensor frames = noiseLeaf(DType::UInt8, (writtenRows + 1) * kFrameBytes);
  const auto framesFrom = [&](std::int64_t first) {
    const Tensor written = frames[{Slice{first * kFrameBytes, (first + writtenRows) * kFrameBytes}}];
    const Tensor hole = zeroBytesTensor(DType::UInt8, {(capacity - writtenRows) * kFrameBytes});
    return reshaped(concatenated({written, hole}, DType::UInt8), {capacity, 84, 84, 3});
  };
  TensorDict dict(DictTraits{{capacity}});
  dict.set({"pixels"}, framesFrom(0));
  dict.set({"next", "pixels"}, framesFrom(1));
  dict.set({"next", "done"}, zeroBytesTensor(DType::Bool, {capacity, 1}));
  dict.set({"next", "reward"}, zeroBytesTensor(DType::Float32, {capacity, 1}));
  return savedScratch(dict);
}

void statisticsOfEveryLeaf(const Dataset& dataset) {
  for (const Leaf& leaf : leavesOf(dataset.root)) benchmark::DoNotOptimize(computeStatistics(leaf.values));
}

/// The floor is the statistics of the same steps. All rows count as filled, holes too.
void timeOverPixelSteps(benchmark::State& state, std::int64_t writtenRows, std::int64_t capacity,
                        const std::function<void(const Dataset&)>& work) {
  const std::string path = savedPixelSteps(writtenRows, capacity);
  const auto open = [&] { return openDataset(path, {}, {.filledRows = capacity}); };
  timeAgainstFloor(
      state, [&] { work(*open()); }, [&] { statisticsOfEveryLeaf(*open()); });
  removeScratch(path);
}

void registerOverSparseSteps(const std::string& name, const std::function<void(const Dataset&)>& work) {
  registerAtBothSizes(name, [work](benchmark::State& state, double share) {
    const std::int64_t writtenRows = std::min(100 * kMiB, largeLeafBytes()) / (2 * kFrameBytes);
    timeOverPixelSteps(state, writtenRows, shareOf(kKiB * kGiB / (2 * kFrameBytes), share), work);
  });
}

void listEpisodes(benchmark::State& state, double share) {
  const std::string path = savedShortEpisodes(shareOf(largeLeafBytes() / 200, share));
  timeAgainstFloor(
      state, [&] { state.counters["episodes"] = static_cast<double>(findEpisodes(Steps(*openDataset(path))).size()); },
      [&] { statisticsOfEveryLeaf(*openDataset(path)); });
  removeScratch(path);
}

/// The floor sorts as many bare numbers.
void sortEpisodes(benchmark::State& state, double share) {
  const std::string path = savedShortEpisodes(shareOf(largeLeafBytes() / 200, share));
  const DatasetPtr dataset = openDataset(path);
  const EpisodeTable listed(*dataset, {}, nullptr, false, {});
  std::vector<double> returns;
  for (std::size_t i = 0; i < listed.all().episodes.size(); ++i)
    returns.push_back(listed.all().episodes[i].totalReturn);
  state.counters["episodes"] = static_cast<double>(returns.size());
  timeAgainstFloor(
      state,
      [&] { benchmark::DoNotOptimize(EpisodeTable(*dataset, {.sortBy = "return"}, &listed, false, {}).rowCount()); },
      [&] {
        std::vector<double> copy = returns;
        std::ranges::sort(copy);
        benchmark::DoNotOptimize(copy.data());
      });
  removeScratch(path);
}

/// Episodes of 1,000 steps, of which one is new. The floor lists them afresh.
void keepUpWithEpisodes(benchmark::State& state, double share) {
  constexpr std::int64_t kLength = 1000;
  const std::int64_t count = shareOf(largeLeafBytes() / 40 / kLength, share);
  const Tensor last =
      concatenated({zeroBytesTensor(DType::Bool, {kLength - 1}), fullTensor(DType::Bool, {1}, 1)}, DType::Bool);
  TensorDict dict(DictTraits{{count * kLength}});
  dict.set({"next", "done"}, reshaped(broadcastTo(clone(last), {count, kLength}), {count * kLength}));
  dict.set({"next", "reward"}, noiseLeaf(DType::Float32, 4 * count * kLength));
  const std::string path = savedScratch(dict);
  Dataset buffer = *openDataset(path);
  buffer.rows.filledRows = (count - 1) * kLength;
  const EpisodeTable earlier(buffer, {}, nullptr, false, {});
  buffer.rows.filledRows = count * kLength;
  const auto list = [&](const EpisodeTable* from) {
    benchmark::DoNotOptimize(EpisodeTable(buffer, {}, from, true, {}).rowCount());
  };
  timeAgainstFloor(
      state, [&] { list(&earlier); }, [&] { list(nullptr); });
  removeScratch(path);
}

/// Four rows, which grow in width. The floor subtracts a constant.
void subtractRowMeans(benchmark::State& state, double share) {
  const std::int64_t width = shareOf(largeLeafBytes() / 128, share);
  const Tensor values = resolveValues(*openDataset(largeLeaf(DType::Float32)), {{"x"}});
  const TensorDict dict({4}, {{"x", reshaped(values[{Slice{0, 4 * width}}], {4, width})}});
  const auto scan = [&](const char* expression) {
    benchmark::DoNotOptimize(computeStatistics(evaluate(expression, dict).values));
  };
  timeAgainstFloor(
      state, [&] { scan("x - mean(x)"); }, [&] { scan("x - 1"); });
}

/// A square matrix, transposed. The floor is the same scan of it as it is stored.
void registerTransposed(const std::string& name, const std::function<void(const Tensor&)>& scan) {
  registerAtBothSizes("transposed_" + name, [scan](benchmark::State& state, double share) {
    const auto side = static_cast<std::int64_t>(std::sqrt(shareOf(largeLeafBytes() / 4, share)));
    const auto matrix = [&] {
      return reshaped(resolveValues(*openDataset(largeLeaf(DType::Float32)), {{"x"}})[{Slice{0, side * side}}],
                      {side, side});
    };
    timeAgainstFloor(
        state,
        [&] {
          scan(permuted(matrix(), {1, 0}));
        },
        [&] { scan(matrix()); });
  });
}

}  // namespace

void registerGrowthCases() {
  const auto check = [](const Dataset& dataset) { benchmark::DoNotOptimize(checkDataset(dataset)); };
  registerAtBothSizes("episodes", listEpisodes);
  registerAtBothSizes("sort_episodes", sortEpisodes);
  registerAtBothSizes("live_episodes", keepUpWithEpisodes);
  registerOverSparseSteps("check_sparse", check);
  registerOverSparseSteps("report_sparse", [](const Dataset& dataset) {
    benchmark::DoNotOptimize(writeHtmlReport(dataset, scratchPath(), false));
  });
  registerAtBothSizes("check_pixels", [check](benchmark::State& state, double share) {
    const std::int64_t rows = shareOf(largeLeafBytes() / (2 * kFrameBytes), share);
    timeOverPixelSteps(state, rows, rows, check);
  });
  registerAtBothSizes("row_mean", subtractRowMeans);
  registerTransposed("statistics", [](const Tensor& values) { benchmark::DoNotOptimize(computeStatistics(values)); });
  registerTransposed("find", [](const Tensor& values) {
    benchmark::DoNotOptimize(findRows({.root = TensorDict({values.size(0)}, {{"x", values}})}, {"x > 100", 100}, {}));
  });
}

}  // namespace tdscope::bench
