#include "core/container/assign.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/container/batch.h"
#include "core/container/stacking.h"
#include "core/dict/node_index.h"
#include "core/tensor/copy.h"
#include "core/tensor/reading/strided_copy.h"
#include "core/tensor/reshape.h"

namespace tdscope {
namespace {

/// Checks each write as it is added, so that nothing is written unless all of it can be.
class PlannedWrites {
 public:
  void add(Tensor to, Tensor from) {
    to.source()->checkWritable();
    if (!sameShape(to, from)) (void)broadcastTo(from, to.shape());
    m_writes.push_back({std::move(to), std::move(from)});
  }

  void carryOut() {
    // An earlier write must not change what a later one reads.
    std::vector<const Source*> written;
    written.reserve(m_writes.size());
    for (const Write& write : m_writes) written.push_back(write.to.source().get());
    std::ranges::sort(written);
    for (Write& write : m_writes) {
      if (std::ranges::binary_search(written, write.from.source().get())) write.from = clone(write.from);
    }
    for (const Write& write : m_writes) assign(write.to, write.from);
  }

 private:
  struct Write {
    Tensor to;
    Tensor from;
  };
  std::vector<Write> m_writes;
};

Error noTensorToWrite() { return {ErrorKind::Argument, "there is no tensor to write into"}; }

void planAtKey(const TensorDict& dict, std::span<const std::string> key, const Tensor& values, PlannedWrites& writes) {
  if (key.empty()) throw noTensorToWrite();
  if (dict.isStack()) {
    if (!values.startsWith(dict.batchSize()))
      throw Error(ErrorKind::Argument, "a lazy stack takes only values of its whole batch size");
    Index index(*dict.traits().stackDim + 1, Slice{});
    for (std::size_t i = 0; i < dict.entries().size(); ++i) {
      index.back() = static_cast<std::int64_t>(i);
      if (const auto* member = dict.entries()[i].node.as<TensorDict>()) planAtKey(*member, key, values[index], writes);
    }
    return;
  }
  const Node* node = dict.child(key.front());
  if (node == nullptr) throw noTensorToWrite();
  if (const auto* inner = node->as<TensorDict>()) {
    planAtKey(*inner, key.subspan(1), values, writes);
  } else if (node->as<Tensor>() != nullptr && key.size() == 1) {
    writes.add(*node->as<Tensor>(), values);
  } else {
    throw noTensorToWrite();
  }
}

/// `index` has no `...`, so it means the same for every entry.
void planAtIndex(const TensorDict& dict, const Index& index, const TensorDict& values, PlannedWrites& writes);

void planForMembers(const TensorDict& stack, const TensorDict& values, PlannedWrites& writes) {
  const std::size_t stackDim = *stack.traits().stackDim;
  const bool isForAll = values.batchSize().size() <= stackDim;
  const std::vector<TensorDict> shares =
      isForAll ? std::vector(stack.entries().size(), values) : unbind(values, stackDim);
  if (shares.size() != stack.entries().size())
    throw Error(ErrorKind::Argument, "the values do not match the stack's members");
  for (std::size_t i = 0; i < shares.size(); ++i) {
    if (const auto* member = stack.entries()[i].node.as<TensorDict>()) planAtIndex(*member, {}, shares[i], writes);
  }
}

void planForEntries(const TensorDict& dict, const Index& index, const TensorDict& values, PlannedWrites& writes) {
  for (const auto& [name, node] : values.entries()) {
    try {
      const Node* own = dict.child(name);
      if (own == nullptr) throw noTensorToWrite();
      if (own->as<TensorDict>() != nullptr && node.as<TensorDict>() != nullptr) {
        planAtIndex(*own->as<TensorDict>(), index, *node.as<TensorDict>(), writes);
      } else if (own->as<Tensor>() != nullptr && node.as<Tensor>() != nullptr) {
        writes.add((*own->as<Tensor>())[index], *node.as<Tensor>());
      } else {
        throw noTensorToWrite();
      }
    } catch (const Error& error) {
      throw underName(error, name);
    }
  }
}

void planAtIndex(const TensorDict& dict, const Index& index, const TensorDict& values, PlannedWrites& writes) {
  if (!dict.isStack()) {
    planForEntries(dict, index, densified(values), writes);
  } else if (index.empty()) {
    planForMembers(dict, values, writes);
  } else {
    planAtIndex(dict[index], {}, values, writes);
  }
}

}  // namespace

void assign(const Tensor& to, const Tensor& from) {
  std::byte* first = to.source()->memoryToWrite() + to.layout().byteOffset;
  Tensor values = from.dtype() == to.dtype() ? from : residentAs(from, to.dtype());
  if (values.source() == to.source() || values.source()->memory() == nullptr) values = clone(values);
  if (!sameShape(to, values)) values = broadcastTo(values, to.shape());
  copyStrided(first, to.layout().axes, values.source()->memory() + values.layout().byteOffset, values.layout().axes,
              itemBytes(to.dtype()));
}

void setInPlace(const TensorDict& dict, const Key& key, const Tensor& values) {
  try {
    PlannedWrites writes;
    planAtKey(dict, key, values, writes);
    writes.carryOut();
  } catch (const Error& error) {
    throw error.atKey(formatKey(key));
  }
}

void assign(const TensorDict& dict, const Index& index, const TensorDict& values) {
  Index spelledOut;
  const Index& rows = batchIndex(index, dict.batchSize().size(), spelledOut);
  const Shape wanted = indexedShape(dict.batchSize(), rows);
  if (!values.batchSize().empty() && values.batchSize() != wanted) {
    throw Error(ErrorKind::Argument, fmt::format("values of batch size {} do not fit batch size {}",
                                                 formatShape(values.batchSize()), formatShape(wanted)));
  }
  PlannedWrites writes;
  planAtIndex(dict, rows, values, writes);
  writes.carryOut();
}

}  // namespace tdscope
