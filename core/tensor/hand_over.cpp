#include "core/tensor/hand_over.h"

#include "core/tensor/create.h"
#include "core/tensor/sources/copy_on_write.h"
#include "core/tensor/transfer.h"

namespace tdscope {

std::string obstacleInLayout(const Tensor& tensor) {
  if (tensor.elementCount() == 0) return {};
  for (const Axis& axis : tensor.layout().axes) {
    if (axis.gather) return "it is picked by a list, or across the place where a ring buffer wraps";
    if (axis.byteStride < 0) return "it runs backwards, which torch cannot take";
  }
  return {};
}

std::string obstacleToMapping(const Tensor& tensor) {
  const Storage storage = tensor.storage();
  const std::optional<FileRegion> region = tensor.source()->fileRegion();
  if (storage.kind != StorageKind::Mapped || !region) return "it is not mapped (" + storage.note + ")";
  if (std::string obstacle = obstacleInLayout(tensor); !obstacle.empty()) return obstacle;
  const std::int64_t itemSize = itemBytes(tensor.dtype());
  bool aligned = (region->byteOffset + tensor.layout().byteOffset) % itemSize == 0;
  for (const Axis& axis : tensor.layout().axes) aligned = aligned && axis.byteStride % itemSize == 0;
  return aligned ? "" : "it is unaligned in its file";
}

Error refusalToCopy(const std::string& obstacle, const Tensor& tensor) {
  return {ErrorKind::Refused, "cannot be handed over without a copy: " + obstacle, tensor.storage().file};
}

Handover describedAs(const Tensor& tensor, std::shared_ptr<void> first, bool isCopy) {
  Handover values{std::move(first), tensor.dtype(), tensor.shape(), {}, isCopy};
  for (const Axis& axis : tensor.layout().axes) values.strides.push_back(axis.byteStride / itemBytes(tensor.dtype()));
  return values;
}

Handover blankHandover(DType dtype, const Shape& shape) {
  const Tensor blank = emptyTensor(dtype, shape);
  return describedAs(blank, {writableBytes(blank).data(), [blank](void*) {}}, true);
}

Handover handOverValues(const Tensor& tensor, Copying copying, const Job& job) {
  if (tensor.elementCount() > 0 && copying != Copying::Always) {
    std::string obstacle = obstacleToMapping(tensor);
    if (obstacle.empty()) {
      const FileRegion region = *tensor.source()->fileRegion();
      if (auto first = mapCopyOnWrite(*region.file, tensor.bounds().shifted(region.byteOffset)))
        return describedAs(tensor, std::move(first), false);
      obstacle = "this process has no mapping to spare";
    }
    if (copying == Copying::Never) throw refusalToCopy(obstacle, tensor);
  }
  Handover copy = blankHandover(tensor.dtype(), tensor.shape());
  copyToMemory(tensor, {static_cast<std::byte*>(copy.first.get()), static_cast<std::size_t>(tensor.byteSize())}, job);
  return copy;
}

}  // namespace tdscope
