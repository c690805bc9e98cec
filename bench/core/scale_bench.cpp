// Scans at the extremes: from a cold disk, and of a terabyte that is nearly all holes.

#include "bench/cases.h"
#include "bench/support/floors.h"
#include "bench/support/workbench.h"
#include "core/analysis/statistics.h"
#include "core/device/residency.h"
#include "core/open/open.h"
#include "core/tensor/sources/derived.h"

namespace tdscope::bench {
namespace {

Tensor leafAt(const std::string& path) { return resolveValues(*openDataset(path), {{"x"}}); }

void scanColdDisk(benchmark::State& state) {
  const std::string& path = largeLeaf(DType::Float32);
  const auto chill = [&] {
    evict(leafAt(path));
    if (measureResidency(leafAt(path), 1).value().inMemoryBytes > largeLeafBytes() / 100)
      state.SetLabel("not cold: this file system keeps its pages");
  };
  timeAgainstFloor(
      state, [&] { benchmark::DoNotOptimize(computeStatistics(leafAt(path))); },
      [&] { readInOrder(path + "/x.memmap"); }, chill);
  state.SetBytesProcessed(state.iterations() * largeLeafBytes());
}

void scanSparseTerabyte(benchmark::State& state) {
  const Tensor written = noiseLeaf(DType::Float32, std::min(100 * kMiB, largeLeafBytes()));
  const Tensor hole = zeroBytesTensor(DType::Float32, {kKiB * kGiB / 4 - written.elementCount()});
  const std::string sparse = savedScratch(TensorDict({}, {{"x", concatenated({written, hole}, DType::Float32)}}));
  const std::string dense = savedScratch(TensorDict({}, {{"x", written}}));
  timeAgainstFloor(
      state, [&] { benchmark::DoNotOptimize(computeStatistics(leafAt(sparse))); },
      [&] { touchEveryCacheLine(dense + "/x.memmap"); });
}

}  // namespace

void registerScaleCases() {
  registerComparison("statistics/sparse_1TiB", scanSparseTerabyte);
  registerComparison("statistics/cold_disk", scanColdDisk);
}

}  // namespace tdscope::bench
