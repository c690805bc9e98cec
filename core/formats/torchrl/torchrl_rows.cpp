#include "core/formats/torchrl/torchrl_rows.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/dict/walk.h"
#include "core/formats/torchrl/scratch_rows.h"
#include "core/formats/torchrl/wrap_point.h"
#include "core/tensor/convert.h"
#include "core/tensor/reading/region_reader.h"

namespace tdscope {
namespace {

/// One way to read the recorded length: as steps over the first `ndim` dimensions.
struct RowCount {
  std::size_t ndim = 1;
  std::int64_t rows = 0;
};

Shape leadingSizesOfLeaves(const TensorDict& dict) {
  std::optional<Shape> shared;
  for (const Leaf& leaf : leavesOf(dict)) {
    const Shape shape = leaf.values.shape();
    shared = commonPrefix(shared.value_or(shape), shape);
  }
  return shared.value_or(dict.batchSize());
}

/// Those that give a whole number of rows within the capacity, from the fewest dimensions up.
std::vector<RowCount> candidatesOf(std::int64_t length, const Shape& sizes) {
  std::vector<RowCount> candidates;
  std::int64_t stepsPerRow = 1;
  for (std::size_t ndim = 1; ndim <= sizes.size() && length >= 0; ++ndim) {
    if (ndim > 1) stepsPerRow *= std::max<std::int64_t>(sizes[ndim - 1], 1);
    const bool isNew = candidates.empty() || candidates.back().rows != length / stepsPerRow;
    if (length % stepsPerRow == 0 && length / stepsPerRow <= sizes[0] && isNew)
      candidates.push_back({ndim, length / stepsPerRow});
  }
  return candidates;
}

/// True if `step_count` rises down the first column, as it does when each column is an environment.
bool stepsRunDownRows(const TensorDict& dict) {
  const Node* node = dict.child("step_count");
  const Tensor* counts = node != nullptr ? node->as<Tensor>() : nullptr;
  if (counts == nullptr || counts->rank() < 2 || counts->elementCount() == 0 || counts->size(0) < 2) return false;
  Index index(counts->rank(), std::int64_t{0});
  index.front() = Slice{0, 2};
  std::array<double, 2> first{};
  try {
    toReals(counts->dtype(), readAll((*counts)[index]).data(), first.data(), 2);
  } catch (const Error&) {
    return false;  // the leaf says what is wrong when it is read
  }
  return first[1] == first[0] + 1;
}

RowCount guessRowCount(const TensorDict& dict, const std::vector<RowCount>& candidates) {
  // Unfilled rows are zeros in a memmap storage, but uninitialised in others.
  const auto beforeZeros = rowsBeforeZeros(dict);
  for (const RowCount& candidate : candidates) {
    if (candidate.rows == beforeZeros) return candidate;
  }
  return stepsRunDownRows(dict) ? candidates[1] : candidates[0];
}

TensorDict withBatchSize(const TensorDict& dict, const Shape& batchSize) {
  return dict.transformed(batchSize, [&](const Entry& entry) {
    return entry.node.as<TensorDict>() != nullptr ? withBatchSize(*entry.node.as<TensorDict>(), batchSize) : entry.node;
  });
}

}  // namespace

void inferRows(Dataset& dataset, const BufferCounters& counters, bool isPytree) {
  if (dataset.dict().batchSize().empty()) return;
  const Shape sizes = isPytree ? leadingSizesOfLeaves(dataset.dict()) : dataset.dict().batchSize();
  const std::int64_t capacity = sizes[0];
  const std::vector<RowCount> candidates = candidatesOf(counters.length, sizes);
  if (candidates.empty()) {
    dataset.notes.push_back(fmt::format("The recorded length is not used: {} does not fit the shape {}.",
                                        formatCount(counters.length), formatShape(sizes)));
    return;
  }
  // Until a buffer wraps, its cursor is its filled rows.
  const auto agreed = std::ranges::find_if(candidates, [&](const RowCount& each) {
    const bool mayHaveWrapped =
        counters.writeCount ? counters.writeCount != counters.cursor : isPytree && counters.length == capacity;
    return each.rows == counters.cursor && !mayHaveWrapped;
  });
  const bool isGuess = !counters.cursor && candidates.size() > 1;
  const RowCount counted =
      isGuess ? guessRowCount(dataset.dict(), candidates) : (agreed != candidates.end() ? *agreed : candidates.front());
  if (isPytree && counted.ndim > 1) dataset.root = withBatchSize(dataset.dict(), leadingSizes(sizes, counted.ndim));

  RowModel& rows =
      dataset.rows = {.filledRows = counted.rows, .isEstimated = isGuess, .recordedLength = counters.length};
  const Shape& batchSize = dataset.dict().batchSize();
  // Where the length counts rows of several steps, each row is a piece of a trajectory.
  rows.timeAxis = counted.ndim == 1 && batchSize.size() > 1 && batchSize[1] > 1 && counted.rows > 0 ? 1 : 0;
  if (counted.rows < capacity || capacity < 2) return;
  if (counters.cursor) {
    rows.oldestRow = *counters.cursor > 0 && *counters.cursor < capacity ? *counters.cursor : 0;
    return;
  }
  rows.oldestRow = findWrapPoint(dataset.dict(), dataset.options.stepKeys.id).value_or(0);
  rows.order = rows.oldestRow > 0 ? RingOrder::Inferred : RingOrder::Unknown;
}

Json storageMetadata(const Shape& batchSize, const RowModel& rows) {
  const std::int64_t filled = rows.filledRows.value_or(batchSize.at(0));
  const std::int64_t stepsPerRow = batchSize.size() > 1 && rows.timeAxis == 0 ? batchSize[1] : 1;
  const std::int64_t length = rows.recordedLength.value_or(filled * stepsPerRow);
  Json metadata = Json::Object{{"metadata", Json::Object()}, {"is_pytree", false}, {"len", length}};
  if (rows.isEstimated || rows.order != RingOrder::Known) return metadata;
  // The count tells a ring that has wrapped from a buffer whose cursor is its length in rows.
  const bool isFull = filled == batchSize[0];
  return metadata.add("cursor", isFull ? rows.oldestRow : filled).add("write_count", filled + rows.oldestRow);
}

}  // namespace tdscope
