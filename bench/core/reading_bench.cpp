// Opening and scanning. Each timed scan opens the dataset afresh, so it maps and unmaps as the floor does.

#include <atomic>

#include "bench/cases.h"
#include "bench/support/floors.h"
#include "bench/support/workbench.h"
#include "core/analysis/channels.h"
#include "core/analysis/histogram.h"
#include "core/base/memory.h"
#include "core/compare/diff.h"
#include "core/compare/series.h"
#include "core/open/open.h"
#include "core/search/find.h"
#include "core/search/top.h"
#include "core/tensor/sources/derived.h"
#include "core/views/plots/grid_query.h"
#include "core/views/statistics/profile_query.h"

namespace tdscope::bench {
namespace {

using Scan = std::function<void(const Tensor&, const Job&)>;

void registerScan(const std::string& name, DType dtype, const Scan& scan) {
  registerComparison(name + "/" + std::string(dtypeName(dtype)), [dtype, scan](benchmark::State& state) {
    const std::string& path = largeLeaf(dtype);
    const auto scanWith = [&](const Job& job) { scan(resolveValues(*openDataset(path), {{"x"}}), job); };
    timeAgainstFloor(
        state, [&] { scanWith({}); }, [&] { touchEveryCacheLine(path + "/x.memmap"); });
    state.SetBytesProcessed(state.iterations() * largeLeafBytes());

    // Once more, untimed, watching the whole process's private memory at every block.
    std::atomic<std::int64_t> peak{0};
    scanWith(Job({}, [&](double) {
      const std::int64_t now = privateMemoryBytes();
      for (std::int64_t seen = peak; now > seen && !peak.compare_exchange_weak(seen, now);) continue;
    }));
    state.counters["private_MiB"] = static_cast<double>(peak) / kMiB;
  });
}

Tensor inRows(const Tensor& values, std::int64_t width) { return reshaped(values, {values.size(0) / width, width}); }

void readFloor(benchmark::State& state) {
  const std::string file = largeLeaf(DType::Float32) + "/x.memmap";
  for ([[maybe_unused]] const auto iteration : state) touchEveryCacheLine(file);
  state.SetBytesProcessed(state.iterations() * largeLeafBytes());
}

}  // namespace

void registerReadingCases() {
  benchmark::RegisterBenchmark("floor/read", readFloor)->UseRealTime()->Unit(benchmark::kMillisecond);
  registerComparison("open/10000_leaves", [](benchmark::State& state) {
    const std::string& path = manyLeaves();
    DatasetPtr dataset;
    timeAgainstFloor(
        state, [&] { dataset = openDataset(path); }, [&] { readMetadataAndStatFiles(path); }, [&] { dataset.reset(); });
  });
  for (const std::int64_t channels : {1, 4}) {
    registerScan("envelope/" + std::to_string(channels) + "_channels", DType::Float32,
                 [=](const Tensor& values, const Job& job) {
                   TensorDict dict;
                   dict.set({"x"}, inRows(values, channels));
                   benchmark::DoNotOptimize(
                       queryGrid({.root = dict}, {{{"x"}}, {0, values.size(0)}, {0, channels}, 2048, channels}, job));
                 });
  }
  for (const DType dtype : {DType::UInt8, DType::Float16, DType::BFloat16, DType::Int32, DType::Float64, DType::Int64,
                            DType::Complex64, DType::Complex128, DType::Float32}) {
    for (const std::int64_t channels : {4, 256}) {
      registerScan("channel_statistics/" + std::to_string(channels) + "_channels", dtype,
                   [=](const Tensor& values, const Job& job) {
                     benchmark::DoNotOptimize(computeChannelStatistics(inRows(values, channels), 1, job));
                   });
    }
  }
  // Rows of at most a page, so that a column touches every page that the floor does.
  for (const std::int64_t columns : {16, 256}) {
    registerScan("column/1_of_" + std::to_string(columns), DType::Float32, [=](const Tensor& values, const Job& job) {
      benchmark::DoNotOptimize(computeStatistics(inRows(values, columns)[{Slice{}, 3}], job));
    });
  }
  registerScan("find", DType::Float32, [](const Tensor& values, const Job& job) {
    benchmark::DoNotOptimize(findRows({.root = TensorDict({}, {{"x", values}})}, {"x > 80", 100}, job));
  });
  for (const auto& [name, expression, width] : {std::tuple{"top/values", "x", 1},
                                                {"top/rows_of_256", "x", 256},
                                                {"top/norm_of_4", "norm(x)", 4},
                                                {"top/norm_of_16", "norm(x)", 16},
                                                {"top/norm_of_256", "norm(x)", 256},
                                                {"top/abs", "max(abs(x))", 256},
                                                {"top/exp", "exp(x)", 256}}) {
    registerScan(
        name, DType::Float32,
        [request = TopRequest{expression, 100}, columns = width](const Tensor& values, const Job& job) {
          benchmark::DoNotOptimize(rankRows({.root = TensorDict({}, {{"x", inRows(values, columns)}})}, request, job));
        });
  }
  registerScan("top/values", DType::Int64, [](const Tensor& values, const Job& job) {
    benchmark::DoNotOptimize(rankRows({.root = TensorDict({}, {{"x", values}})}, {"x", 100}, job));
  });
  for (const std::int64_t channels : {1, 16}) {
    registerScan("quantiles/" + std::to_string(channels) + "_channels", DType::Float32,
                 [=](const Tensor& values, const Job& job) {
                   const Dataset dataset{.root = TensorDict({}, {{"x", inRows(values, channels)}})};
                   benchmark::DoNotOptimize(queryProfiles(dataset, {{{"x"}}, {1, {0.01, 0.99}}, true}, job));
                 });
  }
  for (const DType dtype : {DType::BFloat16, DType::Float32}) {
    registerScan("series", dtype, [](const Tensor& values, const Job& job) {
      const std::int64_t half = values.size(0) / 2;
      const Dataset before{.root = TensorDict({}, {{"x", values[{Slice{0, half}}]}})};
      const Dataset after{.root = TensorDict({}, {{"x", values[{Slice{half, 2 * half}}]}})};
      benchmark::DoNotOptimize(followSeries({&before, &after}, job));
    });
  }
  // One half against the other, so that it touches the bytes that the floor does. The noise repeats, so they are equal.
  registerScan("diff", DType::Float32, [](const Tensor& values, const Job& job) {
    const std::int64_t half = values.size(0) / 2 / kNoisePeriod * kNoisePeriod;
    const Dataset before{.root = TensorDict({}, {{"x", values[{Slice{0, half}}]}})};
    const Dataset after{.root = TensorDict({}, {{"x", values[{Slice{half, 2 * half}}]}})};
    benchmark::DoNotOptimize(diffDatasets(before, after, {}, job));
  });
  registerScan("histogram", DType::Float32, [](const Tensor& values, const Job& job) {
    benchmark::DoNotOptimize(computeHistogram(values, -80, 80, 256, job));
  });
  registerScan("statistics_and_histogram", DType::Float32, [](const Tensor& values, const Job& job) {
    benchmark::DoNotOptimize(computeDistribution(values, job));
  });
  for (const DType dtype :
       {DType::Float32, DType::Float64, DType::Float16, DType::BFloat16, DType::Int64, DType::Int32, DType::Int16,
        DType::UInt8, DType::Bool, DType::Float8E4M3Fn, DType::Float8E4M3Fnuz, DType::Float8E5M2, DType::Float8E5M2Fnuz,
        DType::Float8E8M0Fnu, DType::Complex32, DType::Complex64, DType::Complex128}) {
    registerScan("statistics", dtype, [](const Tensor& values, const Job& job) {
      benchmark::DoNotOptimize(computeStatistics(values, job));
    });
  }
}

}  // namespace tdscope::bench
