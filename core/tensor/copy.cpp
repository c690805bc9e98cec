#include "core/tensor/copy.h"

#include <fmt/format.h>

#include <array>

#include "core/base/error.h"
#include "core/tensor/convert.h"
#include "core/tensor/create.h"
#include "core/tensor/reading/strided_copy.h"
#include "core/tensor/reshape.h"
#include "core/tensor/sources/derived.h"
#include "core/tensor/transfer.h"

namespace tdscope {
namespace {

/// From this size on, a cast is worth spreading over the cores.
constexpr std::int64_t kParallelCastBytes = 2 * kMiB;

/// `to` has the shape of `from`, and is not in its source.
void copyInto(std::byte* to, const Axes& toAxes, const Tensor& from) {
  const Tensor resident = from.source()->memory() != nullptr ? from : clone(from);
  copyStrided(to, toAxes, resident.source()->memory() + resident.layout().byteOffset, resident.layout().axes,
              itemBytes(from.dtype()));
}

}  // namespace

void fill(const Tensor& to, double value) {
  alignas(double) std::array<std::byte, 2 * sizeof(double)> item{};
  convertValues(DType::Float64, reinterpret_cast<const std::byte*>(&value), to.dtype(), item.data(), 1);
  const Axes repeated(to.rank());  // every stride is 0
  copyStrided(to.source()->memoryToWrite() + to.layout().byteOffset, to.layout().axes, item.data(), repeated,
              itemBytes(to.dtype()));
}

Tensor clone(const Tensor& tensor) {
  Tensor copy = emptyTensor(tensor.dtype(), tensor.shape());
  if (tensor.source()->memory() != nullptr) {
    copyInto(copy.source()->memoryToWrite(), copy.layout().axes, tensor);
  } else {
    copyToMemory(tensor, writableBytes(copy), {});
  }
  return copy;
}

Tensor residentAs(const Tensor& tensor, DType dtype) {
  const bool isResident = tensor.source()->memory() != nullptr && tensor.isContiguous();
  if (tensor.dtype() == dtype) return isResident ? tensor : clone(tensor);
  if (!isResident || tensor.byteSize() >= kParallelCastBytes) return clone(castLazily(tensor, dtype));
  Tensor cast = emptyTensor(dtype, tensor.shape());
  convertValues(tensor.dtype(), firstByte(tensor), dtype, cast.source()->memoryToWrite(), tensor.elementCount());
  return cast;
}

const std::byte* firstByte(const Tensor& resident) {
  const std::byte* first = resident.source()->memory() + resident.layout().byteOffset;
  for (const Axis& axis : resident.layout().axes) first += axis.size == 1 ? axis.offsetOf(0) : 0;
  return first;
}

Tensor stack(std::span<const Tensor> tensors, std::size_t dimension) {
  if (tensors.empty()) throw Error(ErrorKind::Argument, "there is nothing to stack");
  const Tensor& first = tensors.front();
  checkDimension(dimension, first.rank() + 1);
  Shape shape = first.shape();
  shape.insert(shape.begin() + static_cast<std::ptrdiff_t>(dimension), std::ssize(tensors));
  Tensor result = emptyTensor(first.dtype(), shape);
  Axes slot = result.layout().axes;
  const std::int64_t slotStride = slot[dimension].byteStride;
  slot.erase(slot.begin() + static_cast<std::ptrdiff_t>(dimension));
  std::byte* to = result.source()->memoryToWrite();
  for (const Tensor& tensor : tensors) {
    if (tensor.dtype() != first.dtype() || !sameShape(tensor, first)) {
      throw Error(ErrorKind::Argument,
                  fmt::format("{} {} and {} {} cannot be stacked", dtypeName(first.dtype()), formatShape(first.shape()),
                              dtypeName(tensor.dtype()), formatShape(tensor.shape())));
    }
    copyInto(to, slot, tensor);
    to += slotStride;
  }
  return result;
}

}  // namespace tdscope
