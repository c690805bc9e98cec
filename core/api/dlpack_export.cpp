#include "core/api/dlpack_export.h"

#include <dlpack/dlpack.h>
#include <sys/mman.h>

#include <cerrno>

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/tensor/create.h"
#include "core/tensor/transfer.h"

namespace tdscope {
namespace {

// Codes that DLPack has gained since the version of its header that we build with.
constexpr std::uint8_t kBoolCode = 6;
constexpr std::uint8_t kFloat8E4M3FnCode = 10;  // the other four follow in the order of DType

DLDataType dlpackType(DType dtype) {
  const auto withCode = [&](int code) {
    return DLDataType{static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * itemBytes(dtype)), 1};
  };
  switch (info(dtype).kind) {
    case DTypeClass::Bool: return withCode(kBoolCode);
    case DTypeClass::Unsigned: return withCode(kDLUInt);
    case DTypeClass::Signed: return withCode(kDLInt);
    case DTypeClass::Complex: return withCode(kDLComplex);
    case DTypeClass::Float: break;
  }
  if (itemBytes(dtype) > 1) return withCode(dtype == DType::BFloat16 ? kDLBfloat : kDLFloat);
  return withCode(kFloat8E4M3FnCode + static_cast<int>(dtype) - static_cast<int>(DType::Float8E4M3Fn));
}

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
  return {static_cast<std::byte*>(pages) + lead, [pages, length](void*) { ::munmap(pages, length); }};
}

struct Handover {
  std::shared_ptr<void> first;
  Shape shape;
  Shape strides;
  DLManagedTensor managed{};
};

DLManagedTensor* handOver(std::shared_ptr<void> first, const Tensor& tensor) {
  auto own = std::make_unique<Handover>(Handover{std::move(first), tensor.shape()});
  for (const Axis& axis : tensor.layout().axes) own->strides.push_back(axis.byteStride / itemBytes(tensor.dtype()));
  // The offset goes into the pointer, since some consumers ignore the field for it.
  own->managed = {{own->first.get(),
                   {kDLCPU, 0},
                   static_cast<int>(tensor.rank()),
                   dlpackType(tensor.dtype()),
                   own->shape.data(),
                   own->strides.data(),
                   0},
                  own.get(),
                  [](DLManagedTensor* self) { delete static_cast<Handover*>(self->manager_ctx); }};
  return &own.release()->managed;
}

}  // namespace

DLManagedTensor* exportDLPack(const Tensor& tensor, bool mayCopy) {
  if (tensor.elementCount() > 0) {
    const std::string obstacle = obstacleOf(tensor);
    if (obstacle.empty()) return handOver(mapCopyOnWrite(tensor), tensor);
    if (!mayCopy)
      throw Error(ErrorKind::Refused, "cannot be handed over without a copy: " + obstacle, tensor.storage().file);
  }
  const Tensor copy = emptyTensor(tensor.dtype(), tensor.shape());
  copyToMemory(tensor, writableBytes(copy), {});
  return handOver({writableBytes(copy).data(), [copy](void*) {}}, copy);
}

}  // namespace tdscope
