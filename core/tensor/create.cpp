#include "core/tensor/create.h"

#include "core/base/error.h"
#include "core/tensor/copy.h"
#include "core/tensor/sources/memory_source.h"

namespace tdscope {

Tensor emptyTensor(DType dtype, const Shape& shape) {
  Storage storage{.kind = StorageKind::Private, .note = "made in memory"};
  const std::int64_t byteSize = checkedByteSize(shape, itemBytes(dtype));
  return {std::make_shared<MemorySource>(byteSize, std::move(storage), Access::Writable), dtype, shape};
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
