#include "core/episodes/layouts/buffer_layouts.h"

#include <fmt/format.h>

#include <numeric>

#include "core/base/text.h"
#include "core/dict/key_shapes.h"
#include "core/dict/walk.h"
#include "core/episodes/layouts/inner_buffers.h"
#include "core/formats/torchrl/scratch_rows.h"
#include "core/formats/torchrl/torchrl_rows.h"

namespace tdscope {
namespace {

const Tensor* arrayWithRows(const Node& root, const Key& key) {
  const Node* node = root.find(key);
  const auto* tensor = node != nullptr ? node->as<Tensor>() : nullptr;
  return tensor != nullptr && tensor->rank() > 0 ? tensor : nullptr;
}

/// `cursor` is the next row to write.
RowModel rowsOfRing(std::int64_t capacity, std::int64_t length, std::int64_t cursor) {
  if (length < 0 || length > capacity || cursor < 0 || cursor > capacity) {
    throw Error(ErrorKind::Format, fmt::format("a length of {} and a cursor of {} do not fit {}", formatCount(length),
                                               formatCount(cursor), formatCount(capacity, "row", "rows")));
  }
  return {.filledRows = length, .oldestRow = length == capacity && cursor < capacity ? cursor : 0};
}

/// Its state dict has `_len`, and the pickled object `len__context`.
std::optional<std::int64_t> torchRlCount(const Node* dict, const std::string& name) {
  if (dict == nullptr) return std::nullopt;
  const auto own = countIn(*dict, "_" + name);
  return own ? own : countIn(*dict, name + "__context");
}

/// A TorchRL buffer or a storage alone, whose steps are as a timeline would have them.
struct SavedStorage {
  Timeline timeline;
  InnerBuffer buffer;
};

/// Where a TorchRL buffer, or a storage alone, would have its steps, and its capacity. It reads no counter.
std::optional<InnerBuffer> torchRlArraysIn(const Node& dict) {
  const Key home = dict.find({"_storage", "_storage"}) != nullptr ? Key{"_storage", "_storage"} : Key{"_storage"};
  const Node* storage = dict.find(home);
  const std::vector<Leaf> leaves = storage != nullptr ? leavesOf(*storage) : std::vector<Leaf>();
  if (leaves.empty() || leaves[0].values.rank() == 0) return std::nullopt;
  return InnerBuffer{home, {leaves[0].values.size(0)}};
}

Timeline storedSteps(const Node& dict, const InnerBuffer& buffer) {
  const Node& storage = dict.at(buffer.key);
  return storage.as<TensorDict>() != nullptr ? gatherSteps(dict, buffer.key, buffer.batchSize)
                                             : Timeline{TensorDict(buffer.batchSize, {{"data", storage}})};
}

std::optional<SavedStorage> torchRlStorageIn(const Node& dict, const StepKeys& keys) {
  const auto arrays = torchRlArraysIn(dict);
  const auto length =
      arrays ? torchRlCount(arrays->key.size() > 1 ? dict.find({"_storage"}) : &dict, "len") : std::nullopt;
  if (!length) return std::nullopt;
  Timeline timeline = storedSteps(dict, *arrays);
  timeline.steps.erase({"__device"});
  // Like a pytree, it stores no batch size.
  Dataset buffer{.root = groupDottedNames(timeline.steps), .options = {.stepKeys = keys}};
  const Node* writer = dict.find({"_writer"});
  inferRows(buffer, {*length, torchRlCount(writer, "cursor"), torchRlCount(writer, "write_count")}, true);
  if (!buffer.rows.filledRows) {
    throw Error(ErrorKind::Format, fmt::format("a length of {} does not fit {}", formatCount(*length),
                                               formatCount(arrays->batchSize.front(), "row", "rows")));
  }
  timeline.steps = buffer.dict();
  timeline.rows = buffer.rows;
  return SavedStorage{timeline, {arrays->key, arrays->batchSize, buffer.rows}};
}

/// A vector buffer is a ring for each environment, laid end to end. Its runs are the filled rows of each, oldest first.
struct TianshouRings {
  InnerBuffer buffer;
  std::vector<std::int64_t> ends;     ///< Of each environment's steps, once they are joined.
  std::vector<std::int64_t> clipped;  ///< Where those start whose ring is full.
};

std::optional<TianshouRings> tianshouRingsIn(const Node& dict) {
  const Tensor* rewards = arrayWithRows(dict, {"_meta", "rew"});
  const auto length = rewards != nullptr ? countIn(dict, "_size") : std::nullopt;
  if (!length) return std::nullopt;
  const std::int64_t capacity = rewards->size(0);
  TianshouRings rings{{{"_meta"}, {capacity}}};
  const auto isListed = [&](const char* name) { return arrayWithRows(dict, {name}) != nullptr; };
  if (!isListed("_offset") || !isListed("_lengths") || !isListed("last_index")) {
    rings.buffer.rows =
        rowsOfRing(capacity, *length, countIn(dict, "_insertion_idx").value_or(countIn(dict, "_index").value_or(0)));
    return rings;
  }
  const auto listed = [&](const char* name) { return integersOf(*arrayWithRows(dict, {name})); };
  const std::vector<std::int64_t> starts = listed("_offset");
  const std::vector<std::int64_t> lengths = listed("_lengths");
  const std::vector<std::int64_t> newest = listed("last_index");
  const auto isRow = [&](std::int64_t row) { return row >= 0 && row < capacity; };
  if (starts.empty() || lengths.size() != starts.size() || newest.size() != starts.size() ||
      !std::ranges::all_of(starts, isRow) || !std::ranges::all_of(newest, isRow))
    throw Error(ErrorKind::Format, "_offset, _lengths and last_index do not fit each other");
  for (std::size_t i = 0; i < starts.size(); ++i) {
    const std::int64_t size = (i + 1 < starts.size() ? starts[i + 1] : capacity) - starts[i];
    const std::int64_t oldest = rowsOfRing(size, lengths[i], newest[i] + 1 - starts[i]).oldestRow;
    for (const Range& rows : {Range{oldest, lengths[i]}, Range{0, oldest}})
      rings.buffer.runs.push_back(rows.shifted(starts[i]));
    const std::int64_t before = rings.ends.empty() ? 0 : rings.ends.back();
    if (lengths[i] == size) rings.clipped.push_back(before);
    rings.ends.push_back(before + lengths[i]);
  }
  rings.buffer.rows = {.filledRows = rings.ends.back()};
  return rings;
}

/// A replay buffer or a rollout buffer.
std::optional<InnerBuffer> stableBaselinesIn(const Node& dict) {
  const Tensor* rewards = arrayWithRows(dict, firstKeyOf(dict, "dones episode_starts"));
  const auto cursor = rewards != nullptr && rewards->rank() == 2 ? countIn(dict, "pos") : std::nullopt;
  const auto isFull = cursor ? countIn(dict, "full") : std::nullopt;
  if (!isFull) return std::nullopt;
  const std::int64_t capacity = rewards->size(0);
  InnerBuffer buffer{{}, rewards->shape(), rowsOfRing(capacity, *isFull != 0 ? capacity : *cursor, *cursor)};
  if (*isFull == 0 || *cursor == capacity || countIn(dict, "optimize_memory_usage").value_or(0) == 0) return buffer;
  // The newest step's next observation has replaced the oldest step's own, so that row is no step.
  buffer.runs = {{0, *cursor}, {*cursor + 1, capacity}};
  buffer.rows = rowsOfRing(capacity - 1, capacity - 1, *cursor);
  return buffer;
}

}  // namespace

std::optional<InnerBuffer> bufferIn(const Node& dict, const StepKeys& keys) {
  if (auto saved = torchRlStorageIn(dict, keys)) return std::move(saved->buffer);
  if (auto rings = tianshouRingsIn(dict)) return std::move(rings->buffer);
  return stableBaselinesIn(dict);
}

std::optional<InnerBuffer> guessedBufferIn(const Node& dict, const StepKeys& keys) {
  std::optional<InnerBuffer> buffer = torchRlArraysIn(dict);
  const Key perStep = firstKeyOf(dict, "_meta/rew dones episode_starts");
  if (const Tensor* array = arrayWithRows(dict, perStep); !buffer && array != nullptr)
    buffer = InnerBuffer{Key(perStep.begin(), perStep.end() - 1), array->shape()};
  if (buffer) buffer->rows = estimateLostRows(storedSteps(dict, *buffer).steps, keys);
  return buffer;
}

std::optional<Timeline> findStateDict(const Dataset& stored) {
  auto saved = torchRlStorageIn(stored.root, stored.options.stepKeys);
  return saved ? std::optional(std::move(saved->timeline)) : std::nullopt;
}

std::optional<Timeline> findTianshou(const Dataset& stored) {
  const auto rings = tianshouRingsIn(stored.root);
  if (!rings) return std::nullopt;
  const InnerBuffer& buffer = rings->buffer;
  Timeline timeline = gatherSteps(stored.root, buffer.key, buffer.batchSize);
  timeline.rows = buffer.rows;
  if (buffer.runs.empty()) return timeline;
  timeline.steps = *withRuns(timeline.steps, buffer.batchSize, buffer.runs).as<TensorDict>();
  timeline.clippedStarts = rings->clipped;
  addRunNumbers(timeline, rings->ends, "env_index");
  return timeline;
}

std::optional<Timeline> findStableBaselines(const Dataset& stored) {
  const auto buffer = stored.root.find({"dones"}) != nullptr ? stableBaselinesIn(stored.root) : std::nullopt;
  if (!buffer) return std::nullopt;
  Timeline timeline = gatherSteps(stored.root, {}, buffer->batchSize);
  timeline.rows = buffer->rows;
  if (buffer->runs.empty()) return timeline;
  timeline.steps = *withRuns(timeline.steps, buffer->batchSize, buffer->runs).as<TensorDict>();
  timeline.clippedStarts.resize(static_cast<std::size_t>(buffer->batchSize[1]));
  std::iota(timeline.clippedStarts.begin(), timeline.clippedStarts.end(), 0);
  return timeline;
}

}  // namespace tdscope
