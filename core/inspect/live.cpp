#include "core/inspect/live.h"

#include <fmt/format.h>

#include <filesystem>

#include "core/analysis/sample_values.h"
#include "core/dict/walk.h"
#include "core/formats/open.h"
#include "core/formats/torchrl/scratch_rows.h"

namespace tdscope {
namespace {

/// Unfilled rows may hold anything, so only growth shows that they are being written.
void outgrowRecordedLength(Dataset& dataset, LiveState& state, const Job& job) {
  RowModel& rows = dataset.rows;
  if (!rows.filledRows || rows.isEstimated || dataset.options.filledRows) return;
  const TensorDict stored = dataset.options.derived.empty() ? dataset.dict() : openDataset(dataset.path, job)->dict();
  const std::int64_t written = estimateScratchRows(stored).filledRows.value_or(stored.batchSize().at(0));
  if (std::exchange(state.recordedRows, rows.filledRows) != rows.filledRows) state.writtenRows = written;
  if (written > std::max(state.writtenRows, *rows.filledRows))
    rows = {.filledRows = written, .timeAxis = rows.timeAxis, .isEstimated = true};
}

std::size_t fingerprintOf(const Dataset& dataset, const Key& watched, const Job& job) {
  constexpr int kMostSampledLeaves = 16;
  std::string seen = fmt::format("{} {}", dataset.rows.filledRows.value_or(-1), dataset.rows.oldestRow);
  forEachNode(dataset.root, {}, [&](const Key& key, const Node& node) {
    seen += formatKey(key);
    const Tensor* values = node.values();
    if (values == nullptr) return;
    std::error_code ignored;
    const bool isChunked = values->source()->chunks() != nullptr;
    const auto written = std::filesystem::last_write_time(isChunked ? dataset.path : values->storage().file, ignored);
    seen += fmt::format("{} {}", formatShape(values->shape()), written.time_since_epoch().count());
  });
  // A write through a mapping need not change the file's time.
  const Node* node = dataset.root.find(watched);
  int sampled = 0;
  for (const Leaf& leaf : leavesOf(node != nullptr ? *node : dataset.root)) {
    // Chunks are files or parts of one that no leaf names, and decoding them is worth it only for the leaf on show.
    const bool isWatched =
        !leaf.values.storage().file.empty() || (leaf.key.empty() && leaf.values.source()->chunks() != nullptr);
    if (!isWatched || leaf.values.elementCount() == 0 || ++sampled > kMostSampledLeaves) continue;
    const std::vector<double> sample = sampleValues(leaf.values, kUsualSampleRuns, job);
    seen.append(reinterpret_cast<const char*>(sample.data()), sample.size() * sizeof(double));
  }
  return std::hash<std::string>()(seen);
}

}  // namespace

LivePoll pollLive(const Dataset& shown, const Key& watched, LiveState state, const Job& job) {
  auto fresh = std::make_shared<Dataset>(*openDataset(shown.path, job, shown.options));
  outgrowRecordedLength(*fresh, state, job);
  const std::size_t fingerprint = fingerprintOf(*fresh, watched, job);
  const bool changed = std::exchange(state.fingerprint, fingerprint) != fingerprint;
  return {changed ? std::move(fresh) : nullptr, state};
}

}  // namespace tdscope
