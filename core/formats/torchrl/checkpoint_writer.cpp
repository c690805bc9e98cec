#include "core/formats/torchrl/checkpoint_writer.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/file.h"
#include "core/base/text.h"
#include "core/formats/fitting.h"
#include "core/formats/torchrl/torchrl_rows.h"
#include "core/tensor/sources/derived.h"

namespace tdscope {
namespace {

Json blankLike(const Json& row) {
  const auto* items = row.as<Json::Array>();
  if (items == nullptr) return row.as<std::string>() != nullptr ? Json("") : Json();
  Json::Array blanks;
  for (const Json& item : *items) blanks.push_back(blankLike(item));
  return blanks;
}

Node withBlankRowsIn(const Node& node, std::int64_t rows, std::int64_t filledRows, std::int64_t capacity) {
  if (const auto* dict = node.as<TensorDict>()) return withBlankRows(*dict, filledRows, capacity);
  if (const auto* tensor = node.as<Tensor>()) {
    if (!tensor->startsWith({rows})) return node;
    const Tensor blanks = zeroBytesTensor(tensor->dtype(), withLeading(tensor->shape(), 1, {capacity - filledRows}));
    return reshaped(concatenated({(*tensor)[{Slice{0, filledRows}}], blanks}, tensor->dtype()),
                    withLeading(tensor->shape(), 1, {capacity}));
  }
  if (rows == capacity) return node;
  if (const auto* opaque = node.as<Opaque>()) return opaque->role == DataRole::PerRow ? opaque->withoutPickle() : node;
  const auto* value = node.as<Value>();
  const auto* items = value != nullptr && value->role == DataRole::PerRow ? value->json->as<Json::Array>() : nullptr;
  if (items == nullptr) return node;
  if (capacity >= Json::kMaxValues) {
    throw Error(ErrorKind::Refused,
                "a buffer with text for each step holds fewer than " + formatCount(Json::kMaxValues) + " rows");
  }
  Json::Array kept(items->begin(), items->begin() + std::min(filledRows, std::ssize(*items)));
  kept.resize(static_cast<std::size_t>(capacity), items->empty() ? Json() : blankLike(items->front()));
  return Value(std::move(kept), DataRole::PerRow);
}

/// Over how many batch dimensions TorchRL counts the steps.
std::size_t stepDimensions(const Content& buffer) {
  const Shape& batchSize = buffer.dict.batchSize();
  const RowModel& rows = buffer.rows;
  if (!rows.recordedLength || rows.filledRows.value_or(0) == 0)
    return batchSize.size() > 1 && rows.timeAxis == 0 ? 2 : 1;
  std::size_t count = 1;
  while (count < batchSize.size() &&
         elementCount(withLeading(leadingSizes(batchSize, count), 1, {*rows.filledRows})) < *rows.recordedLength)
    ++count;
  return count;
}

/// In place, so that every leaf stays mapped. Any other storage copies the rows, and gives each the first one's text.
std::string loadingOfCheckpoint(const Content& buffer) {
  const std::size_t ndim = stepDimensions(buffer);
  const bool isPrioritized = std::ranges::count(buffer.companions, "sampler/sumtree.memmap", &Companion::path) > 0;
  // The first class writes an `index` to each row, and would keep that in memory unless there is a file for it.
  const std::string kind = std::string(buffer.dict.child("index") != nullptr ? "TensorDict" : "") +
                           (isPrioritized ? "Prioritized" : "") + "ReplayBuffer";
  return fmt::format(
      "from torchrl.data import LazyMemmapStorage, {0}\n"
      "storage = LazyMemmapStorage({1}, ndim={2}, scratch_dir=path + '/storage', existsok=True)\n"
      "buffer = {0}(storage=storage{3})\n"
      "buffer.loads(path)\n",
      kind, elementCount(leadingSizes(buffer.dict.batchSize(), ndim)), ndim,
      isPrioritized ? ", alpha=1, beta=1" : "");  // both are loaded
}

void requireCapacity(const TensorDict& dict) {
  if (dict.batchSize().empty() || dict.batchSize()[0] == 0)
    throw Error(ErrorKind::Argument, "a buffer needs a batch size, which is its capacity");
}

Fitted fitCheckpoint(const Content& content) {
  requireCapacity(content.dict);
  Content storage = content;
  // TorchRL needs both numbers, so even a guess is recorded.
  storage.rows.filledRows = filledRowsOf(content.rows, content.dict.batchSize());
  storage.rows.isEstimated = false;
  storage.rows.order = RingOrder::Known;
  Losses losses;
  forEachNode(content.dict, {}, [&](const Key& key, const Node& node) {
    if (node.as<Jagged>() == nullptr) return;
    losses.push_back({key, LossKind::Data, "jagged leaves, which TorchRL cannot sample but a .tdz or .h5 file holds"});
    storage.dict.erase(key);
  });
  Fitted fitted = kMemmapWriter.fit(storage);
  addLosses(fitted.caveats.losses, losses);
  fitted.loading = loadingOfCheckpoint(storage);

  const Json counters = storageMetadata(storage.dict.batchSize(), storage.rows);
  const auto provide = [&](const char* path, const Json& json) {
    if (std::ranges::count(storage.companions, path, &Companion::path) == 0)
      storage.companions.push_back({path, tensorOfJson(json)});
  };
  provide("writer/metadata.json",
          Json().add("cursor", *counters.find("cursor")).add("write_count", *counters.find("write_count")));
  provide("buffer_metadata.json", Json().add("batch_size", Json()));
  fitted.write = [writeStorage = std::move(fitted.write), companions = storage.companions](const std::string& path,
                                                                                           const Job& job) {
    makeFolder(path);
    writeCompanions(companions, path, job);
    writeStorage(path + "/storage", job);
  };
  return fitted;
}

}  // namespace

const Writer kCheckpointWriter{{"TorchRL checkpoint", {}, OutputKind::Folder}, fitCheckpoint, true};

TensorDict withBlankRows(const TensorDict& dict, std::int64_t filledRows, std::int64_t capacity) {
  const std::int64_t rows = dict.batchSize().empty() ? -1 : dict.batchSize()[0];
  if (rows < 0 || (filledRows == rows && capacity == rows)) return dict;
  if (dict.traits().stackDim == 0) {
    if (capacity == rows) return dict;
    throw Error(ErrorKind::Refused, "a lazy stack of rows cannot be given another capacity");
  }
  return dict.transformed(withLeading(dict.batchSize(), 1, {capacity}), [&](const Entry& entry) {
    return entry.node.holding(withBlankRowsIn(entry.node, rows, filledRows, capacity));
  });
}

void setCapacity(Content& buffer, std::int64_t steps) {
  requireCapacity(buffer.dict);
  const Shape& batchSize = buffer.dict.batchSize();
  const std::int64_t filledRows = filledRowsOf(buffer.rows, batchSize);
  buffer.rows.filledRows = filledRows;
  const std::int64_t stepsEach = elementCount(withLeading(leadingSizes(batchSize, stepDimensions(buffer)), 1, {}));
  if (steps < std::max<std::int64_t>(filledRows * stepsEach, 1)) {
    throw Error(ErrorKind::Argument, fmt::format("a capacity of {} cannot hold {}", formatCount(steps),
                                                 formatCount(filledRows * stepsEach, "step", "steps")));
  }
  buffer.dict = withBlankRows(buffer.dict, filledRows, (steps - 1) / std::max<std::int64_t>(stepsEach, 1) + 1);
}

}  // namespace tdscope
