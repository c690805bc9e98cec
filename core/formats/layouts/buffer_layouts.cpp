#include "core/formats/layouts/buffer_layouts.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/dict/key_shapes.h"
#include "core/dict/walk.h"
#include "core/formats/metadata.h"
#include "core/formats/torchrl/torchrl_rows.h"

namespace tdscope {
namespace {

const Tensor* arrayWithRows(const Node& root, const Key& key) {
  const Node* node = root.find(key);
  const auto* tensor = node != nullptr ? node->as<Tensor>() : nullptr;
  return tensor != nullptr && tensor->rank() > 0 ? tensor : nullptr;
}

/// `cursor` is the next row to write.
RowModel rowsOfRing(const Dataset& stored, std::int64_t capacity, std::int64_t length, std::int64_t cursor) {
  if (length < 0 || length > capacity || cursor < 0 || cursor > capacity) {
    throw Error(ErrorKind::Format,
                fmt::format("a length of {} and a cursor of {} do not fit {}", formatCount(length), formatCount(cursor),
                            formatCount(capacity, "row", "rows")),
                stored.path);
  }
  return {.filledRows = length, .oldestRow = length == capacity && cursor < capacity ? cursor : 0};
}

/// A vector buffer is a ring for each environment, laid end to end. This has the filled rows of each, oldest first.
Timeline joinTianshouRings(const Dataset& stored, const Timeline& all) {
  const auto listed = [&](const char* name) { return integersOf(*arrayWithRows(stored.root, {name})); };
  const std::vector<std::int64_t> starts = listed("_offset");
  const std::vector<std::int64_t> lengths = listed("_lengths");
  const std::vector<std::int64_t> newest = listed("last_index");
  const std::int64_t capacity = all.steps.batchSize()[0];
  const auto isRow = [&](std::int64_t row) { return row >= 0 && row < capacity; };
  if (lengths.size() != starts.size() || newest.size() != starts.size() || !std::ranges::all_of(starts, isRow) ||
      !std::ranges::all_of(newest, isRow))
    throw Error(ErrorKind::Format, "_offset, _lengths and last_index do not fit each other", stored.path);
  // The attributes are the whole buffer's, and joining would repeat them for each step.
  const TensorDict bare = all.steps.withTraits({.batchSize = {capacity}});
  std::vector<StepGroup> pieces;
  std::vector<std::int64_t> ends;
  for (std::size_t i = 0; i < starts.size(); ++i) {
    const std::int64_t size = (i + 1 < starts.size() ? starts[i + 1] : capacity) - starts[i];
    const std::int64_t oldest = rowsOfRing(stored, size, lengths[i], newest[i] + 1 - starts[i]).oldestRow;
    for (const Range& rows : {Range{oldest, lengths[i]}.shifted(starts[i]), Range{0, oldest}.shifted(starts[i])})
      pieces.push_back({"", bare[{Slice{rows.begin, rows.end}}], rows.size()});
    ends.push_back((ends.empty() ? 0 : ends.back()) + lengths[i]);
  }
  Timeline joined = joinGroups(TensorDict(), {}, pieces);
  joined.steps.erase(joined.madeId);
  Timeline timeline{.steps = joined.steps, .home = all.home, .leftovers = all.leftovers};
  addRunNumbers(timeline, std::move(ends), "env_index");
  return timeline;
}

}  // namespace

std::optional<Timeline> findStateDict(const Dataset& stored) {
  const Key home{"_storage", "_storage"};
  const Node* storage = stored.root.find(home);
  if (storage == nullptr || storage->as<TensorDict>() == nullptr) return std::nullopt;
  const auto length = countIn(stored.root.at({"_storage"}), "_len");
  const std::vector<Leaf> leaves = leavesOf(*storage);
  if (!length || leaves.empty() || leaves[0].values.rank() == 0) return std::nullopt;
  Timeline timeline = gatherSteps(stored.root, home, {leaves[0].values.size(0)});
  timeline.steps.erase({"__device"});

  // Like a pytree, it stores no batch size.
  const Node* writer = stored.root.find({"_writer"});
  const auto written = [&](const char* name) { return writer != nullptr ? countIn(*writer, name) : std::nullopt; };
  Dataset buffer{.root = groupDottedNames(timeline.steps), .options = stored.options};
  inferRows(buffer, {*length, written("_cursor"), written("_write_count")}, true);
  if (!buffer.notes.empty()) throw Error(ErrorKind::Format, buffer.notes.front(), stored.path);
  timeline.steps = buffer.dict();
  timeline.rows = buffer.rows;
  return timeline;
}

std::optional<Timeline> findTianshou(const Dataset& stored) {
  const Tensor* rewards = arrayWithRows(stored.root, {"_meta", "rew"});
  const auto length = rewards != nullptr ? countIn(stored.root, "_size") : std::nullopt;
  if (!length) return std::nullopt;
  Timeline timeline = gatherSteps(stored.root, {"_meta"}, {rewards->size(0)});
  const auto isListed = [&](const char* name) { return arrayWithRows(stored.root, {name}) != nullptr; };
  if (isListed("_offset") && isListed("_lengths") && isListed("last_index")) return joinTianshouRings(stored, timeline);
  const auto cursor = countIn(stored.root, "_insertion_idx").value_or(countIn(stored.root, "_index").value_or(0));
  timeline.rows = rowsOfRing(stored, rewards->size(0), *length, cursor);
  return timeline;
}

std::optional<Timeline> findStableBaselines(const Dataset& stored) {
  const Tensor* dones = arrayWithRows(stored.root, {"dones"});
  const auto cursor = dones != nullptr && dones->rank() == 2 ? countIn(stored.root, "pos") : std::nullopt;
  const auto isFull = cursor ? countIn(stored.root, "full") : std::nullopt;
  if (!isFull) return std::nullopt;
  Timeline timeline = gatherSteps(stored.root, {}, dones->shape());
  timeline.rows = rowsOfRing(stored, dones->size(0), *isFull != 0 ? dones->size(0) : *cursor, *cursor);
  return timeline;
}

}  // namespace tdscope
