#include "core/tensor/copy.h"

#include <fmt/core.h>

#include <array>
#include <cstring>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/tensor/convert.h"
#include "core/tensor/create.h"
#include "core/tensor/derived.h"
#include "core/tensor/reshape.h"
#include "core/tensor/transfer.h"

namespace tdscope {
namespace {

constexpr std::int64_t kParallelBytes = 2 * kMiB;

/// Copies between two views of one shape that both lie in memory, in the longest runs that both have.
class StridedCopy {
 public:
  StridedCopy(const Axis* to, const Axis* from, std::size_t rank, std::int64_t itemSize)
      : m_to(to), m_from(from), m_rank(rank), m_itemSize(itemSize), m_runBytes(itemSize) {
    for (; m_rank > 0; m_runBytes *= to[--m_rank].size) {
      const Axis& out = to[m_rank - 1];
      const Axis& in = from[m_rank - 1];
      if (out.gather || in.gather) break;
      if (out.size == 1) continue;
      if (out.byteStride != m_runBytes) break;
      if (m_runBytes == itemSize) m_repeats = in.byteStride == 0;
      if (in.byteStride != (m_repeats ? 0 : m_runBytes)) break;
    }
    for (std::size_t i = 0; i < m_rank; ++i) m_runCount *= to[i].size;
  }

  void operator()(std::byte* to, const std::byte* from) const {
    if (m_runBytes == 0 || m_runCount == 0) return;
    m_runBytes* m_runCount < kParallelBytes ? copyFrom(0, to, from) : copyOnAllCores(to, from);
  }

 private:
  void copyOnAllCores(std::byte* to, const std::byte* from) const {
    // A gathered target may name a row twice, and the later one must win.
    if (m_rank > 0 && m_to->gather) return copyFrom(0, to, from);
    const std::int64_t length = m_rank > 0 ? m_to->size : m_runBytes;
    const std::int64_t share = m_rank > 0 ? ceilDiv(length, 64) : kParallelBytes / 2;
    parallelFor(static_cast<std::size_t>(ceilDiv(length, share)), [&](std::size_t task) {
      const Range own = Range{0, share}.shifted(static_cast<std::int64_t>(task) * share).clippedTo({0, length});
      if (m_rank == 0) return copyRun(to + own.begin, m_repeats ? from : from + own.begin, own.size());
      for (std::int64_t i = own.begin; i < own.end; ++i)
        copyFrom(1, to + m_to->offsetOf(i), from + m_from->offsetOf(i));
    });
  }

  void copyFrom(std::size_t dimension, std::byte* to, const std::byte* from) const {
    if (dimension == m_rank) return copyRun(to, from, m_runBytes);
    const Axis& out = m_to[dimension];
    const Axis& in = m_from[dimension];
    if (dimension + 1 == m_rank && m_runBytes == 4 && !m_repeats) {
      for (std::int64_t i = 0; i < out.size; ++i) std::memcpy(to + out.offsetOf(i), from + in.offsetOf(i), 4);
      return;
    }
    for (std::int64_t i = 0; i < out.size; ++i) copyFrom(dimension + 1, to + out.offsetOf(i), from + in.offsetOf(i));
  }

  void copyRun(std::byte* to, const std::byte* from, std::int64_t bytes) const {
    const auto length = static_cast<std::size_t>(bytes);
    const auto item = static_cast<std::size_t>(m_itemSize);
    if (!m_repeats) return void(std::memcpy(to, from, length));
    if (std::all_of(from, from + item, [&](std::byte byte) { return byte == *from; }))
      return void(std::memset(to, static_cast<int>(*from), length));
    std::memcpy(to, from, item);
    for (std::size_t done = item; done < length; done *= 2) std::memcpy(to + done, to, std::min(done, length - done));
  }

  const Axis* m_to;
  const Axis* m_from;
  std::size_t m_rank;  // of the axes that step from run to run
  std::int64_t m_itemSize;
  std::int64_t m_runBytes;
  std::int64_t m_runCount = 1;
  bool m_repeats = false;  // a run is one value over and over
};

/// `to` has the shape of `from`, and is not in its source.
void copyInto(std::byte* to, const Axis* toAxes, const Tensor& from) {
  if (from.source()->memory() == nullptr) return copyInto(to, toAxes, clone(from));
  StridedCopy(toAxes, from.layout().axes.data(), from.rank(), itemBytes(from.dtype()))(
      to, from.source()->memory() + from.layout().byteOffset);
}

}  // namespace

void checkAssignable(const Tensor& to, const Tensor& from) {
  to.source()->checkWritable();
  if (!sameShape(to, from)) (void)broadcastTo(from, to.shape());
}

void assign(const Tensor& to, const Tensor& from) {
  std::byte* first = to.source()->memoryToWrite() + to.layout().byteOffset;
  if (from.dtype() != to.dtype()) return assign(to, residentAs(from, to.dtype()));
  if (from.source() == to.source() || from.source()->memory() == nullptr) return assign(to, clone(from));
  sameShape(to, from) ? copyInto(first, to.layout().axes.data(), from)
                      : copyInto(first, to.layout().axes.data(), broadcastTo(from, to.shape()));
}

void fill(const Tensor& to, double value) {
  alignas(double) std::array<std::byte, 2 * sizeof(double)> item{};
  convertValues(DType::Float64, reinterpret_cast<const std::byte*>(&value), to.dtype(), item.data(), 1);
  const Axes still(to.rank());
  StridedCopy(to.layout().axes.data(), still.data(), to.rank(), itemBytes(to.dtype()))(
      to.source()->memoryToWrite() + to.layout().byteOffset, item.data());
}

Tensor clone(const Tensor& tensor) {
  Tensor copy = emptyTensor(tensor.dtype(), tensor.shape());
  if (tensor.source()->memory() != nullptr) {
    copyInto(copy.source()->memoryToWrite(), copy.layout().axes.data(), tensor);
  } else {
    copyToMemory(tensor, writableBytes(copy), {});
  }
  return copy;
}

Tensor contiguous(const Tensor& tensor) {
  const bool isInPlace = tensor.source()->memory() != nullptr || tensor.storage().kind != StorageKind::Streamed;
  return isInPlace && tensor.isContiguous() ? tensor : clone(tensor);
}

Tensor residentAs(const Tensor& tensor, DType dtype) {
  const bool isResident = tensor.source()->memory() != nullptr && tensor.isContiguous();
  if (tensor.dtype() == dtype) return isResident ? tensor : clone(tensor);
  if (!isResident || tensor.byteSize() >= kParallelBytes) return clone(castLazily(tensor, dtype));
  Tensor cast = emptyTensor(dtype, tensor.shape());
  convertValues(tensor.dtype(), firstByte(tensor), dtype, cast.source()->memoryToWrite(), tensor.elementCount());
  return cast;
}

const Tensor& residentAs(const Tensor& tensor, DType dtype, TensorRoom& room) {
  const bool isReady = tensor.dtype() == dtype && tensor.source()->memory() != nullptr && tensor.isContiguous();
  return isReady ? tensor : room.emplace_back(residentAs(tensor, dtype));
}

const std::byte* firstByte(const Tensor& resident) {
  const std::byte* first = resident.source()->memory() + resident.layout().byteOffset;
  for (const Axis& axis : resident.layout().axes) first += axis.size == 1 ? axis.offsetOf(0) : 0;
  return first;
}

Tensor stack(std::span<const Tensor* const> tensors, std::size_t dimension) {
  if (tensors.empty()) throw Error(ErrorKind::Argument, "there is nothing to stack");
  const Tensor& first = *tensors.front();
  checkDimension(dimension, first.rank() + 1);
  Shape shape = first.shape();
  shape.insert(shape.begin() + dimension, std::ssize(tensors));
  Tensor result = emptyTensor(first.dtype(), shape);
  Axes slot = result.layout().axes;
  const std::int64_t slotStride = slot[dimension].byteStride;
  slot.erase(slot.begin() + dimension);
  std::byte* to = result.source()->memoryToWrite();
  for (const Tensor* tensor : tensors) {
    if (tensor->dtype() != first.dtype() || !sameShape(*tensor, first)) {
      throw Error(ErrorKind::Argument,
                  fmt::format("{} {} and {} {} cannot be stacked", dtypeName(first.dtype()), formatShape(first.shape()),
                              dtypeName(tensor->dtype()), formatShape(tensor->shape())));
    }
    copyInto(std::exchange(to, to + slotStride), slot.data(), *tensor);
  }
  return result;
}

Tensor stack(std::span<const Tensor> tensors, std::size_t dimension) {
  SmallVector<const Tensor*, 16> each;
  for (const Tensor& tensor : tensors) each.push_back(&tensor);
  return stack(each, dimension);
}

}  // namespace tdscope
