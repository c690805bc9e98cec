#include "core/process/gpu_sharing.h"

#include "core/base/error.h"
#include "core/process/storage_location.h"

namespace tdscope {

std::optional<GpuShare> GpuExporter::share(const HeldTensor& tensor) {
  GpuShare share;
  if (m_driver == nullptr || m_driver->memoryTypeOf(tensor.address) != CudaDriver::kMemoryTypeDevice ||
      m_driver->pointerAttribute(&share.ordinal, CudaDriver::kPointerDeviceOrdinal, tensor.address) != 0)
    return std::nullopt;
  const Gpu& gpu = Gpu::of(share.ordinal);
  if (!isReady(gpu)) return std::nullopt;
  if (!m_isForAnotherProcess) return GpuShare{.ordinal = share.ordinal, .allocation = tensor.address};
  const CurrentContext current(gpu);
  std::size_t byteSize = 0;
  if (m_driver->allocationOf(&share.allocation, &byteSize, tensor.address) != 0) return std::nullopt;
  const auto [known, isNew] = m_handles.try_emplace(share.allocation);
  if (CudaDriver::IpcHandle handle{}; isNew && m_driver->exportMemory(&handle, share.allocation) == 0)
    known->second = handle;
  share.handle = known->second;
  return share.handle ? std::optional(share) : std::nullopt;
}

bool GpuExporter::isReady(const Gpu& gpu) {
  const auto [known, isNew] = m_readyGpus.try_emplace(gpu.ordinal());
  if (!isNew) return known->second;
  gpu.awaitAllStreams();
  // The other process needs a context, which takes half of this. It must not be what makes the owner run out.
  constexpr std::int64_t kRoomForContext = kGiB;
  known->second = !m_isForAnotherProcess ||
                  (gpu.attribute(CudaDriver::kDeviceComputeMode) == 0 && gpu.headroom().bytes >= kRoomForContext);
  return known->second;
}

Tensor GpuImporter::open(const HeldTensor& tensor, DType dtype, const GpuShare& share, const Storage& storage) {
  std::shared_ptr<const GpuMemory>& memory = m_opened[share.allocation];
  if (!memory) memory = memoryOf(share);
  Layout layout = layoutOf(tensor);
  const Range bounds = layout.bounds(itemBytes(dtype));
  layout.byteOffset = -bounds.begin;
  const GpuPlace place{memory, static_cast<std::int64_t>(tensor.address - share.allocation) + bounds.begin};
  return {gpuSource(place, bounds.size(), storage), dtype, std::move(layout)};
}

std::shared_ptr<const GpuMemory> GpuImporter::memoryOf(const GpuShare& share) const {
  if (!share.handle && m_owner.id() == 0)
    throw Error(ErrorKind::Unavailable, "lies in a GPU's memory that was not shared");
  Gpu& gpu = Gpu::of(share.ordinal);
  if (!share.handle) {
    return std::make_shared<const GpuMemory>(gpu, share.allocation, std::make_shared<const Handle>(m_owner),
                                             GpuMemory::Origin::AnotherLibrary);
  }
  const CurrentContext current(gpu);
  CudaDriver::Pointer start = 0;
  cuda().check(cuda().importMemory(&start, *share.handle, CudaDriver::kIpcLazyPeerAccess),
               "open it in another process, so show a copy of it on the CPU");
  const std::shared_ptr<const void> opened(nullptr, [start](const void*) { cuda().closeImported(start); });
  return std::make_shared<const GpuMemory>(gpu, start, opened, GpuMemory::Origin::AnotherProcess);
}

}  // namespace tdscope
