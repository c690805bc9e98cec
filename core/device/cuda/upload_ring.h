#pragma once
#include <array>
#include <atomic>
#include <memory>
#include <mutex>

#include "core/device/cuda/gpu.h"

namespace tdscope {

/// Sends blocks of one size to a GPU, each in one copy that nobody waits for. Three pinned blocks take turns, so that
/// the next is filled while the last are in flight. Safe on any number of threads.
class UploadRing {
 public:
  /// Throws Error, as when the blocks do not fit in memory.
  UploadRing(Gpu& gpu, std::int64_t byteSize);
  UploadRing(const UploadRing&) = delete;
  UploadRing& operator=(const UploadRing&) = delete;
  ~UploadRing();

  /// Queues on `stream` a copy of what `fill` writes. It waits only for the copy that last used the same block.
  void send(CudaDriver::Pointer to, CudaDriver::Stream stream, FunctionRef<void(std::byte*)> fill);

 private:
  struct Slot {
    std::mutex mutex;
    std::shared_ptr<std::byte> block;
    std::shared_ptr<void> sent;  // an event
  };

  Gpu& m_gpu;
  std::int64_t m_byteSize;
  std::array<Slot, 3> m_slots;
  std::atomic<std::size_t> m_next{0};
};

}  // namespace tdscope
