#include "core/dict/ring.h"

#include "core/dict/node_index.h"
#include "core/tensor/sources/derived.h"

namespace tdscope {
namespace {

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
    for (const Entry& entry : dict->entries()) result.adopt(entry.name, entry.node.holding(unrolled(ring, entry.node)));
    return result;
  }
  const auto* value = node.as<Value>();
  if (!node.shape() && (value == nullptr || value->role != DataRole::PerRow)) return node;
  IndexList rows(static_cast<std::size_t>(ring.rowCount));
  for (std::size_t age = 0; age < rows.size(); ++age) rows[age] = ring.storedRow(static_cast<std::int64_t>(age));
  return indexNode(node, {std::move(rows)});
}

}  // namespace

Node indexByAge(const Ring& ring, const Node& node, const Index& index) {
  if (const auto stored = ring.storedIndex(index)) return indexNode(node, *stored);
  // Indexing each side of the wrap point first spares reading the columns that are left out.
  if (const auto* tensor = node.as<Tensor>(); tensor != nullptr && !gathersToFront(index)) {
    const Index complete = completeIndex(index, tensor->rank());
    if (const auto stored = ring.storedIndex(complete)) return (*tensor)[*stored];
    if (const auto* slice = std::get_if<Slice>(&complete.front())) {
      const std::vector<Slice> parts = ring.storedSlices(*slice);
      return joinRows((*tensor)[withFirstItem(complete, parts[0])], (*tensor)[withFirstItem(complete, parts[1])]);
    }
  }
  return indexNode(unrolled(ring, node), index);
}

}  // namespace tdscope
