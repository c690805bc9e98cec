#include "core/formats/torchrl/compact_buffer.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "core/base/text.h"
#include "core/dict/walk.h"
#include "core/formats/arrays/elements.h"
#include "core/formats/metadata.h"
#include "core/tensor/reading/region_reader.h"
#include "core/tensor/sources/derived.h"

namespace tdscope {
namespace {

constexpr const char* kStorageShape = "_storage_shape";
constexpr std::int64_t kMostCompactSteps = 100'000'000;

using RowTable = std::shared_ptr<std::vector<std::int64_t>>;

bool isCounter(const Key& key) {
  return key.size() == 1 && (key[0] == kStorageShape || key[0] == "is_full" || key[0] == "shift" || key[0] == "_len");
}
bool isFlag(const std::string& name) { return name == "done" || name == "terminated" || name == "truncated"; }

/// A jagged leaf's components joined along their first dimension.
Tensor joinedRows(const Node& leaf) {
  const auto* jagged = leaf.as<Jagged>();
  if (jagged == nullptr || jagged->count() == 0) return *leaf.values();
  std::int64_t rows = 0;
  for (std::int64_t i = 0; i < jagged->count(); ++i) rows = saturatingAdd(rows, jagged->shapeOf(i).front());
  return reshaped(jagged->values(), withLeading(jagged->shapeOf(0), 1, {rows}));
}

/// Where each step of the buffer lies in the stored leaves. Environments are stored one after another.
class CompactIndex {
 public:
  explicit CompactIndex(const Node& stored)
      : m_batchSize(shapeFromJson(&counter(stored, kStorageShape), "storage shape")) {
    const auto* isFull = counter(stored, "is_full").as<bool>();
    const auto shift = counter(stored, "shift").wholeNumber();
    if (m_batchSize.empty() || elementCount(m_batchSize) == 0 || isFull == nullptr || !shift || *shift < 0 ||
        *shift > m_batchSize[0]) {
      throw Error(ErrorKind::Format, "its shape, is_full and shift do not fit together");
    }
    if (elementCount(m_batchSize) > kMostCompactSteps)
      throw Error(ErrorKind::Refused, "it is past the limit of " + formatCount(kMostCompactSteps) + " steps");
    m_rows = m_batchSize[0];
    m_environments = elementCount(m_batchSize) / m_rows;
    m_model = {.filledRows = *isFull ? m_rows : *shift, .oldestRow = *isFull ? *shift % m_rows : 0};
    locateSteps(stored.at({"done"}));
  }

  [[nodiscard]] const Shape& batchSize() const { return m_batchSize; }
  [[nodiscard]] const RowModel& rowModel() const { return m_model; }
  [[nodiscard]] std::int64_t stepCount() const { return m_rows * m_environments; }
  [[nodiscard]] std::int64_t longRowCount() const { return m_longRows; }

  /// Of a leaf with one row for each step.
  [[nodiscard]] Tensor shortView(const Tensor& leaf) const {
    Layout layout = leaf.layout();
    const std::int64_t rowStride = layout.axes[0].byteStride;
    layout.axes[0] = {m_rows, rowStride, m_stepOfRow};
    layout.axes.insert(layout.axes.begin() + 1, {m_environments, m_rows * rowStride, nullptr});
    return reshaped({leaf.source(), leaf.dtype(), std::move(layout)}, withLeading(leaf.shape(), 1, m_batchSize));
  }

  /// Of a leaf with an extra row after each episode: each step's own row or, with `ahead` 1, the following one.
  [[nodiscard]] Tensor longView(const Tensor& leaf, std::int64_t ahead) const {
    Layout layout = leaf.layout();
    layout.byteOffset += ahead * layout.axes[0].byteStride;
    layout.axes[0] = {stepCount(), layout.axes[0].byteStride, m_longRowOfStep};
    return reshaped({leaf.source(), leaf.dtype(), std::move(layout)}, withLeading(leaf.shape(), 1, m_batchSize));
  }

 private:
  static const Json& counter(const Node& stored, const char* name) {
    const auto* value = stored.at({name}).as<Value>();
    if (value == nullptr) throw Error(ErrorKind::Format, std::string(name) + " cannot be read");
    return *value->json;
  }

  void locateSteps(const Node& doneLeaf) {
    if (doneLeaf.values() == nullptr || doneLeaf.values()->elementCount() != stepCount())
      throw Error(ErrorKind::Format, "its done flags are unreadable, or not one for each step");
    const std::vector<std::byte> done = readAll(castLazily(*doneLeaf.values(), DType::Bool));
    const std::int64_t filled = m_model.filledRows.value_or(0);
    const auto rowOf = [&](std::int64_t step) { return (step + m_model.oldestRow) % m_rows; };
    m_longRowOfStep = std::make_shared<std::vector<std::int64_t>>(done.size());
    for (std::int64_t environment = 0; environment < m_environments; ++environment) {
      std::int64_t extraRows = 0;
      for (std::int64_t step = 0; step < m_rows; ++step) {
        (*m_longRowOfStep)[static_cast<std::size_t>(rowOf(step) * m_environments + environment)] =
            m_longRows + step + extraRows;
        // TorchRL ends an episode at the newest step, and also counts whatever flags the unfilled rows hold.
        const bool isNewest = step == (filled + m_rows - 1) % m_rows;
        extraRows += isNewest || done[static_cast<std::size_t>(environment * m_rows + step)] != std::byte{0} ? 1 : 0;
      }
      m_longRows += m_rows + extraRows;
      // If the last row is unfilled, none may be stored after it to serve as its `next`.
      std::int64_t& last =
          (*m_longRowOfStep)[static_cast<std::size_t>(rowOf(m_rows - 1) * m_environments + environment)];
      last = std::min(last, m_longRows - 2);
    }
    if (m_model.oldestRow == 0) return;
    m_stepOfRow = std::make_shared<std::vector<std::int64_t>>(static_cast<std::size_t>(m_rows));
    for (std::int64_t step = 0; step < m_rows; ++step) (*m_stepOfRow)[static_cast<std::size_t>(rowOf(step))] = step;
  }

  Shape m_batchSize;
  RowModel m_model;
  std::int64_t m_rows = 0;
  std::int64_t m_environments = 0;
  std::int64_t m_longRows = 0;
  RowTable m_stepOfRow;  // null unless the buffer has wrapped
  RowTable m_longRowOfStep;
};

void addRebuilt(TensorDict& buffer, const CompactIndex& index, const Key& key, const Node& node) {
  if (node.values() == nullptr) return buffer.set(key, node);
  const Tensor leaf = joinedRows(node);
  const std::int64_t rows = leaf.rank() == 0 ? -1 : leaf.size(0);
  const Key next = joinKeys({"next"}, key);
  if (rows == index.longRowCount()) {
    buffer.set(key, index.longView(leaf, 0));
    buffer.set(next, index.longView(leaf, 1));
  } else if (rows == index.stepCount()) {
    const Tensor view = index.shortView(leaf);
    // Only those at the top were taken from `next`. One such as info/done is the user's own.
    const bool isTopFlag = key.size() == 1 && isFlag(key[0]);
    buffer.set(isTopFlag || key == Key{"reward"} ? next : key, view);
    if (isTopFlag) buffer.set(key, zeroBytesTensor(view.dtype(), view.shape()));
  } else {
    buffer.set(key, Damaged{fmt::format("{}: has {} rows, but the done flags call for {} or {}", leaf.storage().file,
                                        rows, index.stepCount(), index.longRowCount())});
  }
}

Json smallTensorAsJson(const Tensor& tensor) {
  return tensor.elementCount() > std::int64_t{kMaxRank} ? Json() : numbersAsJson(tensor);
}

}  // namespace

bool isCompactBuffer(const TensorDict& stored) { return stored.child(kStorageShape) != nullptr; }

TensorDict joinHdf5Trajectories(const TensorDict& file) {
  TensorDict flat;
  std::vector<Key> order;
  std::map<Key, std::vector<Tensor>> pieces;
  std::map<Key, Node> unreadable;  // in any one trajectory, which spoils the whole key
  for (const auto& [name, node] : file.entries()) {
    if (const auto* counter = node.as<Tensor>(); counter != nullptr && isCounter({name})) {
      flat.adopt(name, Value(smallTensorAsJson(*counter)));
    } else if (node.as<TensorDict>() == nullptr) {
      flat.adopt(name, node);
    } else {
      forEachNode(node, {}, [&](const Key& key, const Node& unread) {
        if (unread.as<Opaque>() != nullptr || unread.as<Damaged>() != nullptr) unreadable.insert_or_assign(key, unread);
        if (unread.as<Value>() != nullptr)
          unreadable.emplace(key, Opaque{.description = "HDF5 strings in each trajectory"});
      });
      for (const auto& [key, values] : leavesOf(node)) {
        if (!pieces.contains(key)) order.push_back(key);
        pieces[key].push_back(values);
      }
    }
  }
  for (const Key& key : order) {
    const std::vector<Tensor>& parts = pieces.at(key);
    const Tensor joined = concatenated(parts, parts.front().dtype(), "joined from the file's trajectories when read");
    const Shape row = withLeading(parts.front().shape(), 1, {});
    flat.set(
        key,
        reshaped(joined, withLeading(row, 0, {joined.elementCount() / std::max<std::int64_t>(elementCount(row), 1)})));
  }
  for (auto& [key, node] : unreadable) {
    if (auto* opaque = node.as<Opaque>()) opaque->checksum = nullptr;  // that is of one trajectory
    flat.set(key, node);
  }
  return flat;
}

void rebuildCompactBuffer(const TensorDict& stored, Dataset& dataset) {
  try {
    const CompactIndex index(stored);
    TensorDict buffer({index.batchSize(), stored.device()});
    forEachNode(stored, {}, [&](const Key& key, const Node& node) {
      if (node.as<TensorDict>() == nullptr && !isCounter(key)) addRebuilt(buffer, index, key, node);
    });
    dataset.root = buffer;
    dataset.rows = index.rowModel();
    dataset.format = "compact TorchRL buffer";
  } catch (const Error& error) {
    dataset.root = stored;
    dataset.notes.push_back(
        fmt::format("This compact buffer is shown as it is stored, because it cannot be rebuilt: {}", error.what()));
  }
}

}  // namespace tdscope
