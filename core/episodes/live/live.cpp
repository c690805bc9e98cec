#include "core/episodes/live/live.h"

#include <fmt/format.h>

#include <filesystem>

#include "core/analysis/sample_values.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/dict/walk.h"
#include "core/episodes/live/write_marks.h"
#include "core/expression/computed.h"
#include "core/formats/torchrl/scratch_rows.h"
#include "core/open/open.h"
#include "core/search/true_groups.h"

namespace tdscope {
namespace {

/// What the storage holds, without the entries that were added to it.
TensorDict storedEntries(const Dataset& dataset, const Job& job) {
  TensorDict dict = dataset.options.derived.empty() ? dataset.dict() : openDataset(dataset.path, job)->dict();
  if (dataset.showsPriorities) dict.erase({kPriorityKey[0]});
  return dict;
}

/// A writer may go on in the files of its last checkpoint. Unfilled rows may hold anything, so only a change in how far
/// they reach, or in where the trajectory ids drop, shows that.
void outgrowRecordedLength(Dataset& dataset, LiveState& state, const Job& job) {
  RowModel& rows = dataset.rows;
  if (!rows.filledRows || rows.isEstimated || rows.order != RingOrder::Known || dataset.options.filledRows ||
      dataset.options.oldestRow || dataset.layout.isTimeline())
    return;
  const TensorDict stored = storedEntries(dataset, job);
  const RowModel seen = estimateScratchRows(stored, dataset.options.stepKeys);
  const bool isEmpty = *rows.filledRows == 0 && rowsBeforeZeros(stored) == 0;
  const std::int64_t written = isEmpty ? 0 : seen.filledRows.value_or(stored.batchSize().at(0));
  const std::int64_t recorded = *rows.filledRows + rows.oldestRow;
  if (std::exchange(state.recordedRows, recorded) != recorded) {
    state.writtenRows = written;
    state.firstWrapPoint = seen.oldestRow;
  }
  if (seen.oldestRow != state.firstWrapPoint) state.firstWrapPoint.reset();
  if (seen.order == RingOrder::Inferred && !state.firstWrapPoint) {
    rows = {.filledRows = written, .timeAxis = rows.timeAxis, .oldestRow = seen.oldestRow, .order = seen.order};
  } else if (written > std::max(state.writtenRows, *rows.filledRows)) {
    rows = {.filledRows = written, .timeAxis = rows.timeAxis, .isEstimated = true};
  }
}

std::vector<Key> leavesThatMayHoldNan(const Dataset& dataset) {
  std::vector<Key> keys;
  for (const auto& [key, values] : leavesOf(dataset.root)) {
    if (!isIntegral(values.dtype()) && dataset.root.at(key).as<Tensor>() != nullptr && followsRows(dataset, key))
      keys.push_back(key);
  }
  return keys;
}

Problem newNansAt(const Key& key, std::int64_t count, const Shape& first) {
  return {key, Severity::Error,
          fmt::format("{}, first at {}", formatCount(count, "new NaN", "new NaNs"), formatShape(first)), first};
}

/// In all filled rows, less those that the last such look found.
Problems findUnseenNans(const Dataset& dataset, LiveState& state, const Job& job) {
  constexpr std::int64_t kMostRemembered = 1024;
  const std::vector<SeenNans> earlier = std::exchange(state.seenNans, {});
  Problems nans;
  for (const Key& key : leavesThatMayHoldNan(dataset)) {
    const Tensor isNan = computed(Unary::IsNan, resolveValues(dataset, {.key = key, .rows = RowChoice()}));
    const TrueGroups found = findTrueGroups(isNan, 1, kMostRemembered, job.part(0, 1));
    if (found.count == 0) continue;
    state.seenNans.push_back({key, found.count, found.first});
    const auto known = std::ranges::find(earlier, key, &SeenNans::key);
    const SeenNans seen = known != earlier.end() ? *known : SeenNans();
    std::vector<std::int64_t> unseen;
    std::ranges::set_difference(found.first, seen.first, std::back_inserter(unseen));
    if (seen.count > kMostRemembered) std::erase_if(unseen, [&](std::int64_t at) { return at > seen.first.back(); });
    const std::int64_t count = std::max(std::ssize(unseen), found.count - seen.count);
    if (count == 0) continue;
    Shape index = unravel(unseen.empty() ? found.first[0] : unseen[0], isNan.shape());
    index[0] = ringOf(dataset, {key}).ageOf(index[0]);
    nans.push_back(newNansAt(key, count, index));
  }
  return nans;
}

/// In each leaf's rows from `firstRow` on, less those in which NaN has been reported.
Problems findNewNans(const Dataset& dataset, std::int64_t firstRow, LiveState& state, const Job& job) {
  const std::int64_t filled = filledRowsOf(dataset);
  Problems nans;
  for (const Key& key : leavesThatMayHoldNan(dataset)) {
    const auto reported = std::ranges::find(state.rowsSinceNan, key, &std::pair<Key, std::int64_t>::first);
    const std::int64_t from =
        reported != state.rowsSinceNan.end() ? std::max(firstRow, filled - reported->second) : firstRow;
    if (from >= filled) continue;
    const Selection rows{key, formatIndex({Slice{from}}), RowChoice{.oldestFirst = true}};
    const Tensor isNan = computed(Unary::IsNan, resolveValues(dataset, rows));
    const TrueGroups found = findTrueGroups(isNan, 1, 1, job.part(0, 1));
    if (found.count == 0) continue;
    Shape index = unravel(found.first[0], isNan.shape());
    index[0] = rowNumberOf(dataset, key, from + index[0]);
    nans.push_back(newNansAt(key, found.count, index));
    if (reported != state.rowsSinceNan.end()) state.rowsSinceNan.erase(reported);
    state.rowsSinceNan.emplace_back(key, 0);
  }
  return nans;
}

Growth growthSince(const Dataset& dataset, bool readsAllIfUnsure, LiveState& state, const Job& job) {
  const std::optional<RowsSince> since = rowsSince(dataset, state.marks);
  if (!since) {
    state.rowsSinceNan.clear();
    if (!readsAllIfUnsure) return {};
    return {std::nullopt, filledRowsOf(dataset), findUnseenNans(dataset, state, job)};
  }
  for (auto& [key, rows] : state.rowsSinceNan) rows += since->added;
  return {since->added * elementCount(withLeading(dataset.dict().batchSize(), 1, {})),
          filledRowsOf(dataset) - since->settled, findNewNans(dataset, since->settled, state, job)};
}

/// Whether a write through a mapping could have left the time of a file as it was.
bool mayHideWrites(const Dataset& dataset) {
  return std::ranges::any_of(leavesThatMayHoldNan(dataset), [&](const Key& key) {
    const std::string path = dataset.root.at(key).values()->storage().file;
    const auto status = path.empty() ? std::nullopt : fileStatus(path);
    return status && status->type == FileType::Regular &&
           (status->age() < kSettlingTime || File::openToRead(path).livesInMemory());
  });
}

std::size_t fingerprintOf(const Dataset& dataset, const std::optional<Key>& watched, const Job& job) {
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
  if (!watched) return std::hash<std::string>()(seen);
  // A write through a mapping need not change the file's time.
  const Node* node = dataset.root.find(*watched);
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
  const std::vector<WriteMark> marks = withWriteMark(*fresh, state.marks);
  // A buffer that says where it is written needs no sample to show that.
  const bool hasCursor = !marks.empty() && fresh->rows.filledRows;
  const std::size_t fingerprint = fingerprintOf(*fresh, hasCursor ? std::nullopt : std::optional(watched), job) ^
                                  (marks.empty() ? 0 : marks[0].newestRowHash);
  const auto before = std::exchange(state.fingerprint, fingerprint);
  // A sample misses most writes to data that has no cursor.
  const auto isAlwaysRead = [&] { return !hasCursor && mayHideWrites(*fresh); };
  if (before == fingerprint) {
    const Problems nans = isAlwaysRead() ? findUnseenNans(*fresh, state, job) : Problems();
    if (nans.empty()) return {nullptr, state, {.newSteps = 0}};
    return {fresh, state, {std::nullopt, filledRowsOf(*fresh), nans}};
  }
  // What is there at the start is not new, and is read only if later looks have to tell it from what is.
  const Growth growth = growthSince(*fresh, before || isAlwaysRead(), state, job);
  state.marks = marks;
  if (!growth.newSteps) state.marks.resize(std::min<std::size_t>(marks.size(), 1));
  return {std::move(fresh), state, growth};
}

}  // namespace tdscope
