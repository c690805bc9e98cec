#include "core/device/cuda/gpu.h"

#include <fmt/format.h>

#include <map>

#include "core/base/error.h"
#include "core/base/text.h"

namespace tdscope {

namespace {

int cudaHandle(int ordinal) {
  int handle = 0;
  cuda().check(cuda().device(&handle, ordinal), "find a device");
  return handle;
}

}  // namespace

CurrentContext::CurrentContext(const Gpu& gpu) : m_isPushed(cuda().pushContext(gpu.context()) == 0) {}

CurrentContext::~CurrentContext() {
  CudaDriver::Context popped = nullptr;
  if (m_isPushed) cuda().popContext(&popped);
}

Gpu& Gpu::of(int ordinal) {
  static std::mutex mutex;
  static auto* gpus = new std::map<int, Gpu>;  // never destroyed: the driver may be gone by then
  const std::lock_guard lock(mutex);
  return gpus->try_emplace(ordinal, ordinal).first->second;
}

std::vector<std::string> Gpu::descriptions() {
  int count = 0;
  cuda().check(cuda().deviceCount(&count), "count devices");
  if (count == 0) throw Error(ErrorKind::Unavailable, "the NVIDIA driver finds no GPU");
  std::vector<std::string> all;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    const int handle = cudaHandle(ordinal);
    std::array<char, kKiB> name{};
    std::size_t memory = 0;
    cuda().check(cuda().deviceName(name.data(), static_cast<int>(name.size() - 1), handle), "name a device");
    cuda().check(cuda().totalMemory(&memory, handle), "measure memory");
    all.push_back(fmt::format("{}, {}", name.data(), formatBytes(static_cast<std::int64_t>(memory))));
  }
  return all;
}

Gpu::Gpu(int ordinal) : m_ordinal(ordinal) {
  cuda().check(cuda().retainContext(&m_context, cudaHandle(ordinal)), "start the device");
}

int Gpu::attribute(int which) const {
  int value = 0;
  return cuda().deviceAttribute(&value, which, cudaHandle(m_ordinal)) == 0 ? value : 0;
}

Headroom Gpu::headroom() const {
  const CurrentContext current(*this);
  std::size_t free = 0;
  std::size_t total = 0;
  cuda().check(cuda().memoryInfo(&free, &total), "measure free memory");
  return {static_cast<std::int64_t>(free), "free memory on " + name()};
}

void Gpu::awaitAllStreams() const {
  const CurrentContext current(*this);
  cuda().check(cuda().awaitContext(), "finish the work that was queued");
}

std::shared_ptr<std::byte> Gpu::allocatePinned(std::int64_t byteSize) const {
  const CurrentContext current(*this);
  void* bytes = nullptr;
  cuda().check(cuda().allocatePinned(&bytes, static_cast<std::size_t>(byteSize), 0), "pin " + formatBytes(byteSize));
  return {static_cast<std::byte*>(bytes), [this](std::byte* own) {
            const CurrentContext again(*this);
            cuda().freePinned(own);
          }};
}

TransferLane Gpu::makeLane() const {
  const CurrentContext current(*this);
  TransferLane lane{allocatePinned(TransferLane::kBytes)};
  CudaDriver::Stream stream = nullptr;
  cuda().check(cuda().createStream(&stream, CudaDriver::kStreamNonBlocking), "make a stream");
  lane.stream.reset(stream, [this](CudaDriver::Stream own) {
    const CurrentContext again(*this);
    cuda().destroyStream(own);
  });
  return lane;
}

std::shared_ptr<const TransferLane> Gpu::takeLane() {
  auto lane = std::make_unique<TransferLane>();
  if (const std::lock_guard lock(m_mutex); !m_idleLanes.empty()) {
    *lane = std::move(m_idleLanes.back());
    m_idleLanes.pop_back();
  }
  if (!lane->buffer) *lane = makeLane();
  ++m_busyLanes;
  return {lane.release(), [this](TransferLane* returned) {
            const std::unique_ptr<TransferLane> own(returned);
            const CurrentContext current(*this);
            const bool isSound = cuda().awaitStream(own->stream.get()) == 0;
            --m_busyLanes;
            const std::lock_guard lock(m_mutex);
            if (isSound) m_idleLanes.push_back(std::move(*own));
          }};
}

std::shared_ptr<const TransferLane> Gpu::takeSpareLane() {
  constexpr int kMostLanes = 32;
  return m_busyLanes < kMostLanes ? takeLane() : nullptr;
}

}  // namespace tdscope
