#pragma once
#include <map>
#include <optional>

#include "core/device/cuda/gpu_memory.h"
#include "core/vocabulary/requests/sharing.h"

namespace tdscope {

/// How a reader gets at a held tensor in a GPU's memory.
struct GpuShare {
  int ordinal = 0;
  std::optional<CudaDriver::IpcHandle> handle;  ///< Of its allocation. With none, only its own process can read it.
  std::uint64_t allocation = 0;  ///< Where that starts in its own process; with no handle, where the tensor does.
};

/// For the process that holds the tensors.
class GpuExporter {
 public:
  explicit GpuExporter(bool isForAnotherProcess) : m_isForAnotherProcess(isForAnotherProcess) {}

  /// Empty if it has to be copied. Waits for the work that is queued on its GPU. Throws Error if that has failed.
  [[nodiscard]] std::optional<GpuShare> share(const HeldTensor& tensor);

 private:
  [[nodiscard]] bool isReady(const Gpu& gpu);

  bool m_isForAnotherProcess;
  const CudaDriver* m_driver = CudaDriver::ifStarted();
  std::map<int, bool> m_readyGpus;
  std::map<std::uint64_t, std::optional<CudaDriver::IpcHandle>> m_handles;
};

/// For the reader.
class GpuImporter {
 public:
  /// `owner` keeps the tensors alive, where this is their own process.
  explicit GpuImporter(Handle owner) : m_owner(std::move(owner)) {}

  /// Throws Error.
  [[nodiscard]] Tensor open(const HeldTensor& tensor, DType dtype, const GpuShare& share, const Storage& storage);

 private:
  [[nodiscard]] std::shared_ptr<const GpuMemory> memoryOf(const GpuShare& share) const;

  Handle m_owner;
  std::map<std::uint64_t, std::shared_ptr<const GpuMemory>> m_opened;
};

}  // namespace tdscope
