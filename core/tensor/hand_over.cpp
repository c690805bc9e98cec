#include "core/tensor/hand_over.h"

#include <sys/mman.h>

#include <cerrno>

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/tensor/create.h"
#include "core/tensor/sources/fault_guard.h"
#include "core/tensor/transfer.h"

namespace tdscope {
namespace {

/// Why DLPack cannot describe the view where it lies; empty if it can.
std::string obstacleOf(const Tensor& tensor) {
  const Storage storage = tensor.storage();
  if (storage.kind != StorageKind::Mapped) return "it is not mapped (" + storage.note + ")";
  const std::int64_t itemSize = itemBytes(tensor.dtype());
  bool aligned = (storage.fileByteOffset + tensor.layout().byteOffset) % itemSize == 0;
  for (const Axis& axis : tensor.layout().axes) {
    if (axis.gather) return "it is picked by a list, or across the place where a ring buffer wraps";
    if (axis.byteStride < 0) return "it runs backwards, which torch cannot take";
    aligned = aligned && axis.byteStride % itemSize == 0;
  }
  return aligned ? "" : "it is unaligned in its file";
}

/// The view's first element, in a mapping whose writes stay in this process.
std::shared_ptr<void> mapCopyOnWrite(const Tensor& tensor) {
  const Storage storage = tensor.storage();
  const auto lease = tensor.source()->lease();
  const File file = File::openToRead(storage.file);
  lease->verify();  // after opening, so that this is the file that the dataset found
  const Range bytes = tensor.bounds().shifted(storage.fileByteOffset);
  const std::int64_t lead = bytes.begin % pageBytes();
  const auto length = static_cast<std::size_t>(lead + bytes.size());
  void* pages = ::mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, file.descriptor(),
                       bytes.begin - lead);
  if (pages == MAP_FAILED) throw systemError(errno, "be mapped", storage.file);
  struct Guarded {
    std::shared_ptr<void> mapping;
    FaultGuard guard;  // after the mapping, so that it goes first

    Guarded(std::shared_ptr<void> own, std::size_t byteSize, const std::string& path)
        : mapping(std::move(own)), guard(mapping.get(), byteSize, path) {}
  };
  const std::shared_ptr<void> mapping(pages, [length](void* start) { ::munmap(start, length); });
  return {std::make_shared<Guarded>(mapping, length, storage.file), static_cast<std::byte*>(pages) + lead};
}

Handover describedAs(const Tensor& tensor, std::shared_ptr<void> first, bool isCopy) {
  Handover values{std::move(first), tensor.dtype(), tensor.shape(), {}, isCopy};
  for (const Axis& axis : tensor.layout().axes) values.strides.push_back(axis.byteStride / itemBytes(tensor.dtype()));
  return values;
}

}  // namespace

Handover blankHandover(DType dtype, const Shape& shape) {
  const Tensor blank = emptyTensor(dtype, shape);
  return describedAs(blank, {writableBytes(blank).data(), [blank](void*) {}}, true);
}

Handover handOverValues(const Tensor& tensor, Copying copying, const Job& job) {
  if (tensor.elementCount() > 0 && copying != Copying::Always) {
    const std::string obstacle = obstacleOf(tensor);
    if (obstacle.empty()) return describedAs(tensor, mapCopyOnWrite(tensor), false);
    if (copying == Copying::Never)
      throw Error(ErrorKind::Refused, "cannot be handed over without a copy: " + obstacle, tensor.storage().file);
  }
  Handover copy = blankHandover(tensor.dtype(), tensor.shape());
  copyToMemory(tensor, {static_cast<std::byte*>(copy.first.get()), static_cast<std::size_t>(tensor.byteSize())}, job);
  return copy;
}

}  // namespace tdscope
