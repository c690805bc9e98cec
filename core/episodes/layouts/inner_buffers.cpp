#include "core/episodes/layouts/inner_buffers.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/dict/node_index.h"
#include "core/episodes/layouts/buffer_layouts.h"
#include "core/expression/expression.h"
#include "core/tensor/sources/derived.h"

namespace tdscope {
namespace {

std::vector<Range> chosenRuns(const InnerBuffer& buffer, RowChoice choice) {
  const std::int64_t capacity = buffer.batchSize.front();
  if (!buffer.runs.empty() && !choice.filledOnly) return {{0, capacity}};
  std::vector<Range> counted =
      buffer.runs.empty() ? std::vector<Range>{{0, countedBatchSize(buffer.rows, buffer.batchSize, choice).front()}}
                          : buffer.runs;
  if (!choice.oldestFirst || buffer.rows.oldestRow == 0) return counted;
  // The oldest row is counted among those that hold steps.
  std::vector<Range> older;
  std::vector<Range> newer;
  std::int64_t left = buffer.rows.oldestRow;
  for (const Range& run : counted) {
    const std::int64_t middle = run.begin + std::clamp<std::int64_t>(left, 0, run.size());
    newer.push_back({run.begin, middle});
    older.push_back({middle, run.end});
    left -= run.size();
  }
  older.insert(older.end(), newer.begin(), newer.end());
  return older;
}

bool isAllRows(const std::vector<Range>& runs, const InnerBuffer& buffer) {
  return runs == std::vector<Range>{{0, buffer.batchSize.front()}};
}

/// The dict with these entries in place of its own, under as much of its batch size as they all still have.
TensorDict withRefittedBatch(const TensorDict& dict, std::int64_t rows, FunctionRef<Node(const Entry&)> change) {
  const TensorDict changed = dict.transformed(dict.batchSize(), change);
  for (const Shape& batchSize :
       {dict.batchSize(), dict.batchSize().empty() ? Shape() : withLeading(dict.batchSize(), 1, {rows})}) {
    if (std::ranges::all_of(changed.entries(), [&](const Entry& entry) { return entry.node.fitsBatch(batchSize); }))
      return changed.transformed(batchSize, [](const Entry& entry) { return entry.node; });
  }
  return changed.transformed({}, [](const Entry& entry) { return entry.node; });
}

Node withRunsAt(const Node& node, std::span<const std::string> key, const Shape& capacity,
                const std::vector<Range>& runs) {
  if (key.empty()) return withRuns(node, capacity, runs);
  return withRefittedBatch(*node.as<TensorDict>(), totalSize(runs), [&](const Entry& entry) {
    return entry.name == key.front() ? withRunsAt(entry.node, key.subspan(1), capacity, runs) : entry.node;
  });
}

void findBuffersUnder(const Node& node, const Key& key, Dataset& dataset) {
  const auto* dict = node.as<TensorDict>();
  if (dict == nullptr || dict->isStack()) return;
  std::optional<InnerBuffer> buffer;
  try {
    buffer = bufferIn(node, dataset.options.stepKeys);
  } catch (const Error& error) {
    dataset.notes.push_back("The counters of " + (key.empty() ? "the buffer" : formatKey(key)) +
                            " are not used: " + error.cause());
    buffer = guessedBufferIn(node, dataset.options.stepKeys);
  }
  if (buffer) {
    buffer->state = key;
    buffer->key = joinKeys(key, buffer->key);
    dataset.innerBuffers.push_back(std::move(*buffer));
    return;
  }
  for (const Entry& entry : dict->entries()) {
    if (entry.node.as<TensorDict>() != nullptr) findBuffersUnder(entry.node, childKey(key, entry.name), dataset);
  }
}

}  // namespace

Node withRuns(const Node& node, const Shape& capacity, const std::vector<Range>& runs) {
  const auto* dict = node.as<TensorDict>();
  if (dict != nullptr && dict->traits().stackDim != 0) {
    if (dict->isStack()) return node;
    return withRefittedBatch(*dict, totalSize(runs),
                             [&](const Entry& entry) { return withRuns(entry.node, capacity, runs); });
  }
  if (!startsWithRows(node, capacity) || !node.fitsBatch(capacity)) return node;
  std::vector<Range> taken = runs;
  std::erase_if(taken, [](Range run) { return run.empty(); });
  if (taken.size() <= 1)
    return node.holding(indexNode(node, {taken.empty() ? Slice{0, 0} : Slice{taken[0].begin, taken[0].end}}));
  if (const auto* tensor = node.as<Tensor>()) {
    std::vector<Tensor> parts;
    parts.reserve(taken.size());
    for (const Range& run : taken) parts.push_back((*tensor)[{Slice{run.begin, run.end}}]);
    return node.holding(reshaped(concatenated(std::move(parts), tensor->dtype(), "its rows are joined when read"),
                                 withLeading(tensor->shape(), 1, {totalSize(taken)})));
  }
  IndexList rows;
  for (Range run : taken) {
    while (!run.empty()) rows.push_back(run.begin++);
  }
  return node.holding(indexNode(node, {std::move(rows)}));
}

Node withRowsOfInnerBuffers(const Dataset& dataset, FunctionRef<RowChoice(const InnerBuffer&)> choose) {
  const Node whole = dataset.uncutRoot.value_or(dataset.root);
  Node root = whole;
  for (const InnerBuffer& buffer : dataset.innerBuffers) {
    const std::vector<Range> runs = chosenRuns(buffer, choose(buffer));
    if (whole.find(buffer.key) == nullptr || isAllRows(runs, buffer)) continue;
    std::vector<Key> keys{buffer.key};
    for (const std::string& definition : dataset.options.derived) {
      if (const Key derived = keyOfDefinition(definition); !isWithin(derived, buffer.key)) keys.push_back(derived);
    }
    for (const Key& key : keys) root = withRunsAt(root, key, buffer.batchSize, runs);
  }
  return root;
}

void chooseRowsOfInnerBuffers(Dataset& dataset) {
  if (dataset.layout.isTimeline() || dataset.rows.filledRows) return;  // its own rows are the buffer's
  findBuffersUnder(dataset.root, {}, dataset);
  const RowChoice choice = dataset.options.rowChoice;
  bool cutsAny = false;
  for (const InnerBuffer& buffer : dataset.innerBuffers) {
    if (dataset.root.find(buffer.key) == nullptr) continue;  // its names were grouped
    RowModel used = buffer.rows;
    if (!choice.oldestFirst) used.order = RingOrder::Known;
    for (const std::string& guess : describeGuesses(used, choice))
      dataset.notes.push_back(buffer.key.empty() ? guess : formatKey(buffer.key) + ": " + guess);
    cutsAny = cutsAny || !isAllRows(chosenRuns(buffer, choice), buffer);
  }
  if (!cutsAny) return;
  dataset.uncutRoot = dataset.root;
  dataset.root = withRowsOfInnerBuffers(dataset, [&](const InnerBuffer&) { return choice; });
  dataset.memmapPath.clear();
}

Node withRowsOfItsBuffer(Dataset dataset, const Tensor& values) {
  if (!dataset.layout.isTimeline() && !dataset.rows.filledRows) findBuffersUnder(dataset.root, {}, dataset);
  for (const InnerBuffer& buffer : dataset.innerBuffers) {
    if (values.startsWith(buffer.batchSize))
      return withRuns(values, buffer.batchSize, chosenRuns(buffer, dataset.options.rowChoice));
  }
  return values;
}

}  // namespace tdscope
