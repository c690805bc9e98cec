#include "core/dict/ring.h"

#include "core/dict/node_index.h"
#include "core/tensor/derived.h"

namespace tdscope {
namespace {

Index withFirstItem(Index index, IndexItem first) {
  index.front() = std::move(first);
  return index;
}

/// The stored slices, one or two, that a slice of the counted rows covers in turn.
std::vector<Slice> storedSlices(const Ring& ring, const Slice& slice) {
  const Layout picked = pickedPositions(slice, ring.rowCount);
  const std::int64_t count = picked.axes[0].size;
  const std::int64_t step = picked.axes[0].byteStride;
  if (count == 0) return {Slice{0, 0}};
  const auto run = [&](std::int64_t from, std::int64_t length) {
    const std::int64_t start = ring.storedRow(picked.byteOffset + from * step);
    const std::int64_t stop = start + (length - 1) * step + (step > 0 ? 1 : -1);
    return Slice{start, stop < 0 ? std::nullopt : std::optional(stop), step};
  };
  const std::int64_t first = ring.storedRow(picked.byteOffset);
  const std::int64_t beforeSeam = step > 0 ? ceilDiv(ring.rowCount - first, step) : first / -step + 1;
  if (count <= beforeSeam) return {run(0, count)};
  return {run(0, beforeSeam), run(beforeSeam, count - beforeSeam)};
}

Tensor joinRows(const Tensor& older, const Tensor& newer) {
  return reshaped(concatenated({older, newer}, older.dtype(), "put in order of age when read"),
                  withLeading(older.shape(), 1, {older.size(0) + newer.size(0)}));
}

Node unrolled(const Ring& ring, const Node& node) {
  if (const auto* tensor = node.as<Tensor>()) {
    if (!tensor->startsWith({ring.rowCount})) return node;  // at odds with its dict; indexing says so
    return joinRows((*tensor)[{Slice{ring.oldestRow}}], (*tensor)[{Slice{0, ring.oldestRow}}]);
  }
  if (const auto* dict = node.as<TensorDict>(); dict != nullptr && dict->traits().stackDim != 0) {
    TensorDict result(dict->traits());
    for (const Entry& entry : dict->entries()) result.adopt(entry.name, unrolled(ring, entry.node));
    return result;
  }
  const auto* value = node.as<Value>();
  if (!node.shape() && (value == nullptr || value->role != DataRole::PerRow)) return node;
  IndexList rows(static_cast<std::size_t>(ring.rowCount));
  for (std::size_t age = 0; age < rows.size(); ++age) rows[age] = ring.storedRow(static_cast<std::int64_t>(age));
  return indexNode(node, {std::move(rows)});
}

}  // namespace

std::optional<Index> Ring::storedIndex(const Index& index) const {
  if (oldestRow == 0) return index;
  if (index.empty() || std::holds_alternative<Ellipsis>(index[0]) || std::holds_alternative<NewAxis>(index[0]))
    return std::nullopt;
  if (const auto* slice = std::get_if<Slice>(&index.front())) {
    const std::vector<Slice> parts = storedSlices(*this, *slice);
    return parts.size() == 1 ? std::optional(withFirstItem(index, parts[0])) : std::nullopt;
  }
  const Layout picked = pickedPositions(index.front(), rowCount);
  if (picked.axes.empty()) return withFirstItem(index, storedRow(picked.byteOffset));
  IndexList rows;
  for (std::int64_t i = 0; i < picked.axes[0].size; ++i) rows.push_back(storedRow(picked.axes[0].offsetOf(i)));
  return withFirstItem(index, std::move(rows));
}

Node Ring::index(const Node& node, const Index& index) const {
  if (const auto stored = storedIndex(index)) return indexNode(node, *stored);
  // Indexing each side of the seam first spares reading the columns that are left out.
  if (const auto* tensor = node.as<Tensor>(); tensor != nullptr && !gathersToFront(index)) {
    const Index complete = completeIndex(index, tensor->rank());
    if (const auto stored = storedIndex(complete)) return (*tensor)[*stored];
    if (const auto* slice = std::get_if<Slice>(&complete.front())) {
      const std::vector<Slice> parts = storedSlices(*this, *slice);
      return joinRows((*tensor)[withFirstItem(complete, parts[0])], (*tensor)[withFirstItem(complete, parts[1])]);
    }
  }
  return indexNode(unrolled(*this, node), index);
}

}  // namespace tdscope
