#include "core/tensor/create.h"

#include <array>

#include "core/base/error.h"
#include "core/base/recycler.h"
#include "core/tensor/copy.h"
#include "core/tensor/memory_source.h"

namespace tdscope {
namespace {

Storage madeInMemory() { return {.kind = StorageKind::Private, .note = "made in memory"}; }

class SmallSource : public Source {
 public:
  using Source::Source;
  [[nodiscard]] Storage storage() const final { return madeInMemory(); }
  [[nodiscard]] std::unique_ptr<Lease> lease() const final { return std::make_unique<AddressLease>(memory()); }
};

/// Its bytes come in the same allocation as itself.
template <std::size_t Capacity>
class InlineSource final : public SmallSource {
 public:
  explicit InlineSource(std::int64_t byteSize) : SmallSource(byteSize) { reside(m_bytes.data(), Access::Writable); }

 private:
  alignas(std::max_align_t) std::array<std::byte, Capacity> m_bytes;
};

SourcePtr allocate(std::int64_t byteSize) {
  if (byteSize <= 64) return makeRecycled<InlineSource<64>>(byteSize);
  if (byteSize <= 256) return makeRecycled<InlineSource<256>>(byteSize);
  if (byteSize <= 2048) return makeRecycled<InlineSource<2048>>(byteSize);
  return std::make_shared<MemorySource>(byteSize, madeInMemory(), Access::Writable);
}

}  // namespace

Tensor emptyTensor(DType dtype, const Shape& shape) {
  const std::int64_t itemSize = itemBytes(dtype);
  return {Tensor::Unchecked(), allocate(checkedByteSize(shape, itemSize)), dtype, shape, itemSize};
}

Tensor fullTensor(DType dtype, const Shape& shape, double value) {
  Tensor tensor = emptyTensor(dtype, shape);
  fill(tensor, value);
  return tensor;
}

std::span<std::byte> writableBytes(const Tensor& tensor) {
  std::byte* memory = tensor.source()->memoryToWrite();
  if (!tensor.isContiguous()) throw Error(ErrorKind::Argument, "the tensor's bytes are not in one piece");
  return {memory + tensor.layout().coalesced().byteOffset, static_cast<std::size_t>(tensor.byteSize())};
}

}  // namespace tdscope
