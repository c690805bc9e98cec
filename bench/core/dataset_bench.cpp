// The cases that measure a user's own dataset. They only read it: whatever they make goes into the scratch folder.

#include <fmt/format.h>

#include <random>

#include "bench/cases.h"
#include "bench/core/python_timings.h"
#include "bench/support/workbench.h"
#include "core/actions/like.h"
#include "core/actions/move.h"
#include "core/analysis/statistics.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/device/registry.h"
#include "core/device/residency.h"
#include "core/dict/walk.h"
#include "core/open/open.h"
#include "core/sampling/sampler.h"
#include "core/tensor/copy.h"
#include "core/tensor/reading/region_reader.h"
#include "core/tensor/sources/mapped_file.h"

namespace tdscope::bench {
namespace {

constexpr std::int64_t kMostBytes = 512 * kMiB;
constexpr std::size_t kMostLeaves = 64;

/// As much of the dataset as can be measured in seconds.
struct Portion {
  DatasetPtr dataset;
  Scope scope;
  std::vector<Tensor> leaves;
  std::int64_t rows = 0;  // 0 unless the leaves share their first dimension
  std::int64_t bytes = 0;
  std::string description;

  explicit Portion(DatasetPtr opened) : dataset(std::move(opened)) {
    const TensorDict filled = extract(*dataset, scope).dict;
    const std::vector<Leaf> all = leavesOf(filled);
    const bool hasRows = !filled.batchSize().empty() && !filled.isStack() && filled.batchSize()[0] > 0;
    const std::int64_t allRows = hasRows ? filled.batchSize()[0] : 1;
    std::int64_t rowBytes = 0;
    for (const Leaf& leaf : all) {
      const std::int64_t each = leaf.values.byteSize() / allRows;
      const bool fits = scope.keys.empty() ? each <= 8 * kMostBytes : rowBytes + each <= kMostBytes;
      if (each == 0 || !fits || scope.keys.size() == kMostLeaves || (hasRows && !followsRows(*dataset, leaf.key)))
        continue;
      scope.keys.push_back(leaf.key);
      rowBytes += each;
    }
    if (scope.keys.empty()) throw Error(ErrorKind::Unavailable, "has no leaf that can be measured", dataset->path);
    if (hasRows)
      scope.selection.index = fmt::format(":{}", rows = std::clamp<std::int64_t>(kMostBytes / rowBytes, 1, allRows));
    for (const Leaf& leaf : leavesOf(extract(*dataset, scope).dict))
      bytes += leaves.emplace_back(leaf.values).byteSize();
    description =
        fmt::format("{} in {} of {} leaves{}", formatBytes(bytes), leaves.size(), formatCount(std::ssize(all)),
                    hasRows ? fmt::format(" and {} of {} rows", formatCount(rows), formatCount(allRows)) : "");
  }

  /// Throws Error where the pages stay, since a time would then be a warm one.
  void makeCold() const {
    std::int64_t cached = 0;
    std::int64_t mapped = 0;
    for (const Tensor& leaf : leaves) evict(leaf);
    for (const Tensor& leaf : leaves) {
      const auto residency = measureResidency(leaf, 1);
      mapped += residency && !residency->inMemory.empty() ? leaf.byteSize() : 0;
      cached += residency ? residency->inMemoryBytes : 0;
    }
    if (2 * cached >= mapped)
      throw Error(ErrorKind::Unavailable,
                  "Could not clear the page cache; the dataset may be in use, unflushed or not mapped");
  }
};

/// `prepare` runs untimed before each round. A warm case first has one round that does not count.
void timeRounds(benchmark::State& state, bool cold, const Timed& prepare, const Timed& work) {
  if (!cold) prepare(), work();
  double slowest = 0;
  for ([[maybe_unused]] const auto iteration : state) {
    prepare();
    const double seconds = secondsOf(work);
    slowest = std::max(slowest, seconds);
    state.SetIterationTime(seconds);
  }
  state.counters["max_ns"] = slowest * 1e9;
}

void sampleRows(benchmark::State& state, const Portion& portion, std::int64_t count, const std::string& from) {
  std::vector<RegionReader> readers;
  for (const Tensor& leaf : portion.leaves) readers.emplace_back(from == "ram" ? clone(leaf) : leaf);
  if (from == "warm") {
    for (const Tensor& leaf : portion.leaves) (void)computeStatistics(leaf);
  }
  std::vector<std::byte> batch(static_cast<std::size_t>(portion.bytes / portion.rows * count));
  std::vector<std::int64_t> picked(static_cast<std::size_t>(count));
  std::mt19937_64 random(1);  // NOLINT(cert-msc*): the same rows from every kind of storage
  const auto prepare = [&] {
    for (std::int64_t& row : picked) row = std::uniform_int_distribution<std::int64_t>(0, portion.rows - 1)(random);
    if (from == "cold") portion.makeCold();
  };
  const auto gather = [&] {
    std::byte* out = batch.data();
    for (std::size_t i = 0; i < readers.size(); ++i) {
      const std::int64_t width = portion.leaves[i].elementCount() / portion.rows;
      for (const std::int64_t row : picked)
        readers[i].copy({row * width, (row + 1) * width},
                        std::exchange(out, out + portion.leaves[i].byteSize() / portion.rows));
    }
  };
  // A training job's pages are in its page tables, and not merely in the cache.
  for (std::int64_t round = 0; from != "cold" && round * count < std::min<std::int64_t>(4 * portion.rows, 1 << 20);
       ++round)
    prepare(), gather();
  timeRounds(state, from == "cold", prepare, gather);
  if (from == "warm" && !std::ranges::all_of(portion.leaves, &Tensor::isMapped)) state.SetLabel("streamed");
}

void evictMetadata(const Portion& portion) {
  const std::string& path = portion.dataset->path;
  const std::string file =
      fileStatus(path).value().type == FileType::Folder ? portion.dataset->memmapPath + "/meta.json" : path;
  if (const auto status = fileStatus(file); status && status->type == FileType::Regular)
    evict({std::make_shared<MappedFile>(file, *status)->region(0, status->byteSize), DType::UInt8,
           Shape{status->byteSize}});
  portion.makeCold();
}

void registerRounds(const std::string& name, int rounds, const std::function<void(benchmark::State&)>& run) {
  registerComparison("dataset/" + name, run, rounds);
}

void registerColdAndWarm(const std::shared_ptr<const Portion>& portion, const std::vector<std::string>& devices,
                         bool cold) {
  const std::string suffix = cold ? "/cold" : "/warm";
  const int rounds = cold ? 3 : 5;
  const Timed chill = [=] {
    if (cold) portion->makeCold();
  };
  registerRounds("open" + suffix, rounds, [=](benchmark::State& state) {
    timeRounds(
        state, cold,
        [&] {
          if (cold) evictMetadata(*portion);
        },
        [&] { (void)openDataset(portion->dataset->path); });
    if (cold) state.SetLabel("folder entries stay cached");
  });
  registerRounds("scan" + suffix, rounds, [=](benchmark::State& state) {
    timeRounds(state, cold, chill, [&] {
      for (const Tensor& leaf : portion->leaves) benchmark::DoNotOptimize(computeStatistics(leaf));
    });
    state.SetBytesProcessed(state.iterations() * portion->bytes);
    state.SetLabel(portion->description);
  });
  for (const std::string& device : devices) {
    registerRounds("to/" + device + suffix, 3, [=](benchmark::State& state) {
      std::optional<Outcome> outcome;
      const std::string folder = scratchPath();
      const MoveRequest request{portion->scope, device == "disk" ? "disk:" + folder : device};
      const auto release = [&] { outcome.reset(), removeScratch(folder); };
      timeRounds(
          state, cold, [&] { release(), chill(); }, [&] { outcome = runMove(*portion->dataset, request); });
      release();
    });
  }
}

void drawBatches(benchmark::State& state, const Portion& portion, std::int64_t count) {
  const Sampler sampler(Dataset{.root = extract(*portion.dataset, portion.scope).dict}, {count});
  std::vector<std::vector<std::byte>> batch;
  std::vector<std::byte*> fields;
  for (const BatchField& field : sampler.layout().fields)
    fields.push_back(batch.emplace_back(static_cast<std::size_t>(field.byteSize())).data());
  std::uint64_t number = 0;
  const auto draw = [&] { sampler.draw(number++, fields); };
  for (std::int64_t round = 0; round * count < std::min<std::int64_t>(4 * portion.rows, 1 << 18); ++round) draw();
  timeRounds(
      state, false, [] {}, draw);
}

/// Starting Python takes seconds, so one run of it serves all of its cases.
void registerPythonCases(const std::shared_ptr<const Portion>& portion, const std::string& python,
                         const std::vector<std::int64_t>& counts) {
  const auto timings =
      std::make_shared<PythonTimings>(python, portion->dataset->memmapPath, portion->scope.keys, portion->rows, counts);
  const auto registerOne = [&](const std::string& name) {
    registerRounds("python/" + name, 1, [=](benchmark::State& state) {
      const double seconds = timings->secondsOf(name);
      for ([[maybe_unused]] const auto iteration : state) state.SetIterationTime(seconds);
    });
  };
  registerOne("open");
  for (const std::int64_t count : counts) {
    registerOne(fmt::format("sample/{}", count));
    registerRounds(fmt::format("sampler/{}", count), 20,
                   [=](benchmark::State& state) { drawBatches(state, *portion, count); });
  }
}

}  // namespace

void registerDatasetCases(const std::string& path, const std::string& python) {
  const auto portion = std::make_shared<const Portion>(openDataset(path));
  std::vector<std::string> devices;
  for (const DeviceInfo& device : listDevices()) {
    if (device.available && device.name != kSameDevice)
      devices.push_back(device.name.starts_with("disk") ? "disk" : device.name);
  }
  for (const bool cold : {false, true}) registerColdAndWarm(portion, devices, cold);
  std::vector<std::int64_t> counts;
  for (const std::int64_t count : {32, 256, 4096}) {
    if (portion->rows == 0 || portion->bytes / portion->rows * count > kMostBytes) break;
    counts.push_back(count);
    for (const std::string from : {"ram", "warm", "cold"}) {
      registerRounds(fmt::format("sample/{}/{}", count, from), from == "cold" ? 3 : 20,
                     [=](benchmark::State& state) { sampleRows(state, *portion, count, from); });
    }
  }
  if (!python.empty()) registerPythonCases(portion, python, counts);
  registerRounds("like", 3, [=](benchmark::State& state) {
    timeRounds(
        state, false, [] {}, [&] { (void)runLike(*portion->dataset, {.destination = scratchPath()}); });
  });
}

}  // namespace tdscope::bench
