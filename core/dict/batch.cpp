#include "core/dict/batch.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/dict/node_index.h"
#include "core/dict/stacking.h"
#include "core/tensor/copy.h"
#include "core/tensor/reshape.h"

namespace tdscope {
namespace {

struct Write {
  Tensor to;
  Tensor from;
};
using Writes = SmallVector<Write, 4>;

/// `index` has no `...`, so it means the same for every entry.
void planWrites(const TensorDict& dict, const Index& index, const TensorDict& values, Writes& writes) {
  if (dict.isStack() && !index.empty()) return planWrites(dict[index], {}, values, writes);
  if (dict.isStack()) {
    const std::size_t stackDim = *dict.traits().stackDim;
    const bool isForAll = values.batchSize().size() <= stackDim;
    const std::vector<TensorDict> shares = isForAll ? std::vector<TensorDict>() : unbind(values, stackDim);
    if (!isForAll && shares.size() != dict.entries().size())
      throw Error(ErrorKind::Argument, "the values do not match the stack's members");
    for (std::size_t i = 0; i < dict.entries().size(); ++i) {
      if (const auto* member = dict.entries()[i].node.as<TensorDict>())
        planWrites(*member, {}, isForAll ? values : shares[i], writes);
    }
    return;
  }
  if (values.isStack()) return planWrites(dict, index, densified(values), writes);
  for (const auto& [name, node] : values.entries()) {
    try {
      const Node* own = dict.child(name);
      if (own != nullptr && own->as<TensorDict>() != nullptr && node.as<TensorDict>() != nullptr) {
        planWrites(*own->as<TensorDict>(), index, *node.as<TensorDict>(), writes);
      } else if (own != nullptr && own->as<Tensor>() != nullptr && node.as<Tensor>() != nullptr) {
        const Write& write = writes.emplace_back((*own->as<Tensor>())[index], *node.as<Tensor>());
        checkAssignable(write.to, write.from);
      } else {
        throw Error(ErrorKind::Argument, "there is no tensor to write into");
      }
    } catch (const Error& error) {
      throw underName(error, name);
    }
  }
}

TensorDict withBatch(const TensorDict& dict, std::size_t oldRank, const Shape& leading, bool mayCopy) {
  if (dict.isStack()) {
    if (!mayCopy) throw Error(ErrorKind::Argument, "a lazy stack cannot be viewed in another shape");
    return withBatch(densified(dict), oldRank, leading, true);
  }
  return dict.transformed(withLeading(dict.batchSize(), oldRank, leading), [&](const Entry& entry) -> Node {
    if (const auto* tensor = entry.node.as<Tensor>()) {
      const Shape shape = withLeading(tensor->shape(), oldRank, leading);
      if (auto viewed = tryView(*tensor, shape)) return std::move(*viewed);
      return mayCopy ? reshape(*tensor, shape) : view(*tensor, shape);
    }
    if (const auto* inner = entry.node.as<TensorDict>()) return withBatch(*inner, oldRank, leading, mayCopy);
    const auto* value = entry.node.as<Value>();
    const auto* opaque = entry.node.as<Opaque>();
    if (entry.node.as<Jagged>() != nullptr || (value != nullptr && value->role == DataRole::PerRow) ||
        (opaque != nullptr && opaque->role == DataRole::PerRow))
      throw Error(ErrorKind::Argument,
                  fmt::format("a {} entry with an item for each row cannot be reshaped", kindName(entry.node.kind())));
    return entry.node;
  });
}

}  // namespace

void assign(const TensorDict& dict, const Index& index, const TensorDict& values) {
  Index spelledOut;
  const Index& rows = batchIndex(index, dict.batchSize().size(), spelledOut);
  if (const Shape wanted = indexedShape(dict.batchSize(), rows);
      !values.batchSize().empty() && values.batchSize() != wanted) {
    throw Error(ErrorKind::Argument, fmt::format("values of batch size {} do not fit batch size {}",
                                                 formatShape(values.batchSize()), formatShape(wanted)));
  }
  Writes writes;
  planWrites(dict, rows, values, writes);
  // An earlier write must not change what a later one reads.
  SmallVector<const Source*, 8> written;
  for (const Write& write : writes) written.push_back(write.to.source().get());
  std::ranges::sort(written);
  for (Write& write : writes) {
    if (std::ranges::binary_search(written, write.from.source().get())) write.from = clone(write.from);
  }
  for (const Write& write : writes) assign(write.to, write.from);
}

TensorDict reshape(const TensorDict& dict, const Shape& batchSize) {
  return withBatch(dict, dict.batchSize().size(), shapeHolding(batchSize, elementCount(dict.batchSize())), true);
}

TensorDict view(const TensorDict& dict, const Shape& batchSize) {
  return withBatch(dict, dict.batchSize().size(), shapeHolding(batchSize, elementCount(dict.batchSize())), false);
}

std::vector<TensorDict> unbind(const TensorDict& dict, std::size_t dimension) {
  checkDimension(dimension, dict.batchSize().size());
  std::vector<TensorDict> pieces;
  pieces.reserve(static_cast<std::size_t>(dict.batchSize()[dimension]));
  const auto isDict = [](const Entry& entry) { return entry.node.as<TensorDict>() != nullptr; };
  if (dict.traits().stackDim == dimension && std::ranges::all_of(dict.entries(), isDict)) {
    for (const Entry& member : dict.entries()) pieces.push_back(*member.node.as<TensorDict>());
  } else {
    forEachUnboundIndex(dict.batchSize(), dimension, [&](const Index& index) { pieces.push_back(dict[index]); });
  }
  return pieces;
}

std::vector<TensorDict> split(const TensorDict& dict, std::span<const std::int64_t> sizes, std::size_t dimension) {
  std::vector<TensorDict> pieces;
  pieces.reserve(sizes.size());
  forEachSplitIndex(dict.batchSize(), sizes, dimension, [&](const Index& index) { pieces.push_back(dict[index]); });
  return pieces;
}

}  // namespace tdscope
