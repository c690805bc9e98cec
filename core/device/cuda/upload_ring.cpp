#include "core/device/cuda/upload_ring.h"

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/base/text.h"

namespace tdscope {

UploadRing::UploadRing(Gpu& gpu, std::int64_t byteSize) : m_gpu(gpu), m_byteSize(byteSize) {
  if (const Headroom room = memoryHeadroom(); byteSize > room.bytes / std::ssize(m_slots)) {
    throw Error(ErrorKind::Refused,
                fmt::format("this locks {} batches of {} in memory, but {} allows only {}", m_slots.size(),
                            formatBytes(byteSize), room.limit, formatBytes(room.bytes)));
  }
  const CurrentContext current(gpu);
  for (Slot& slot : m_slots) {
    slot.block = gpu.allocatePinned(byteSize);
    CudaDriver::Event event = nullptr;
    cuda().check(cuda().createEvent(&event, CudaDriver::kEventWithoutTiming), "make an event");
    slot.sent.reset(event, [](CudaDriver::Event own) { cuda().destroyEvent(own); });
  }
}

UploadRing::~UploadRing() {
  const CurrentContext current(m_gpu);
  for (const Slot& slot : m_slots) cuda().awaitEvent(slot.sent.get());
}

void UploadRing::send(CudaDriver::Pointer to, CudaDriver::Stream stream, FunctionRef<void(std::byte*)> fill) {
  Slot& slot = m_slots[m_next++ % m_slots.size()];
  const std::lock_guard lock(slot.mutex);
  const CurrentContext current(m_gpu);
  cuda().check(cuda().awaitEvent(slot.sent.get()), "upload a batch");
  fill(slot.block.get());
  cuda().check(cuda().uploadAsync(to, slot.block.get(), static_cast<std::size_t>(m_byteSize), stream),
               "upload a batch");
  const CudaDriver::Result recorded = cuda().recordEvent(slot.sent.get(), stream);
  if (recorded != 0) cuda().awaitStream(stream);  // or the block would be filled again while it is in flight
  cuda().check(recorded, "upload a batch");
}

}  // namespace tdscope
