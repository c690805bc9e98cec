#pragma once
#include <atomic>
#include <memory>
#include <utility>

#include "core/device/cuda/gpu.h"
#include "core/tensor/tensor.h"

namespace tdscope {

/// Addresses that a GPU's kernels can read, for as long as this lives. Safe on any thread.
class GpuMemory {
 public:
  enum class Origin : std::uint8_t { Allocation, FilePages, AnotherLibrary, AnotherProcess };

  /// `owner` keeps the addresses good, and is let go of with the GPU's context current.
  GpuMemory(Gpu& gpu, CudaDriver::Pointer start, std::shared_ptr<const void> owner, Origin origin);
  GpuMemory(const GpuMemory&) = delete;
  GpuMemory& operator=(const GpuMemory&) = delete;
  ~GpuMemory();

  /// A plain allocation, whose bytes are not set. Throws Error.
  [[nodiscard]] static std::shared_ptr<const GpuMemory> allocate(Gpu& gpu, std::int64_t byteSize);

  [[nodiscard]] Gpu& gpu() const { return m_gpu; }
  [[nodiscard]] CudaDriver::Pointer start() const { return m_start; }
  [[nodiscard]] bool isReadOnly() const { return m_origin == Origin::FilePages; }
  [[nodiscard]] bool isOfAnotherLibrary() const { return m_origin == Origin::AnotherLibrary; }

  /// Says that another library of this process has it too, and may queue kernels on it at any time.
  void lend() const;
  [[nodiscard]] bool isLent() const { return m_isLent; }
  /// True while any memory lives that another library may write into.
  [[nodiscard]] static bool mayAnyChange();

 private:
  Gpu& m_gpu;
  CudaDriver::Pointer m_start;
  std::shared_ptr<const void> m_owner;
  Origin m_origin;
  mutable std::atomic<bool> m_isLent{false};
};

/// Where a GPU finds the first byte of a source.
struct GpuPlace {
  std::shared_ptr<const GpuMemory> memory;
  std::int64_t byteOffset = 0;

  [[nodiscard]] CudaDriver::Pointer pointerTo(std::int64_t byte) const {
    return memory->start() + static_cast<CudaDriver::Pointer>(byteOffset + byte);
  }
};

/// The part of a source that says where that is.
class OnGpu {
 public:
  explicit OnGpu(GpuPlace place) : m_place(std::move(place)) {}
  virtual ~OnGpu() = default;

  /// Null unless a GPU can read the tensor's source where it is.
  [[nodiscard]] static const GpuPlace* placeOf(const Tensor& tensor) {
    const auto* source = dynamic_cast<const OnGpu*>(tensor.source().get());
    return source != nullptr ? &source->m_place : nullptr;
  }

 protected:
  GpuPlace m_place;
};

/// Bytes in a GPU's own memory, which are downloaded when read.
[[nodiscard]] SourcePtr gpuSource(GpuPlace place, std::int64_t byteSize, Storage storage);

}  // namespace tdscope
