#include "core/device/cuda/gpu_hand_over.h"

#include "core/device/cuda/gpu_memory.h"
#include "core/device/cuda/upload.h"
#include "core/tensor/hand_over.h"

namespace tdscope {

std::optional<int> gpuOf(const Tensor& tensor) {
  const GpuPlace* place = OnGpu::placeOf(tensor);
  return place != nullptr ? std::optional(place->memory->gpu().ordinal()) : std::nullopt;
}

Handover handOverOnGpu(const Tensor& tensor, Copying copying, const Job& job) {
  Gpu& gpu = OnGpu::placeOf(tensor)->memory->gpu();
  const std::string obstacle = obstacleInLayout(tensor);
  if (copying == Copying::Never && !obstacle.empty()) throw refusalToCopy(obstacle, tensor);
  const bool copies = copying == Copying::Always || !obstacle.empty();
  const Tensor values = copies ? upload(gpu, {tensor}, gpu.name(), job).front() : tensor;
  const GpuPlace& place = *OnGpu::placeOf(values);
  if (place.memory->isOfAnotherLibrary()) gpu.awaitAllStreams();  // our own uploads have ended
  place.memory->lend();
  const CudaDriver::Pointer first = place.pointerTo(values.elementCount() > 0 ? values.layout().byteOffset : 0);
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  Handover handover = describedAs(values, {place.memory, reinterpret_cast<void*>(first)}, copies);
  handover.gpu = gpu.ordinal();
  handover.isReadOnly = place.memory->isReadOnly();
  return handover;
}

}  // namespace tdscope
