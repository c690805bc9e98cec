#include <fmt/format.h>

#include <array>
#include <atomic>
#include <cstring>
#include <map>
#include <mutex>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/device/borrowed_source.h"
#include "core/device/cuda_driver.h"
#include "core/device/device_family.h"
#include "core/tensor/reading/blocks.h"
#include "core/tensor/sources/derived.h"

namespace tdscope {
namespace {

using CudaPointer = CudaDriver::Pointer;

const CudaDriver& cuda() { return CudaDriver::instance(); }

int cudaHandle(std::size_t ordinal) {
  int handle = 0;
  cuda().check(cuda().device(&handle, static_cast<int>(ordinal)), "find a device");
  return handle;
}

/// Makes a context current on this thread for one scope. A failure shows in the next call.
class CurrentContext {
 public:
  explicit CurrentContext(CudaDriver::Context context) : m_pushed(cuda().pushContext(context) == 0) {}
  CurrentContext(const CurrentContext&) = delete;
  CurrentContext& operator=(const CurrentContext&) = delete;
  ~CurrentContext() {
    CudaDriver::Context popped = nullptr;
    if (m_pushed) cuda().popContext(&popped);
  }

 private:
  bool m_pushed;
};

/// One GPU's context, and the pinned buffers through which uploads stream: one is filled while others are in flight.
class Gpu {
 public:
  static Gpu& of(std::size_t ordinal) {
    static std::mutex mutex;
    static auto* gpus = new std::map<std::size_t, Gpu>;  // never destroyed: the driver may be gone by then
    const std::lock_guard lock(mutex);
    return gpus->try_emplace(ordinal, ordinal).first->second;
  }

  explicit Gpu(std::size_t ordinal) {
    cuda().check(cuda().retainContext(&m_context, cudaHandle(ordinal)), "start the device");
    const CurrentContext current(m_context);
    for (Lane& lane : m_lanes) {
      cuda().check(cuda().allocatePinned(&lane.pinned, kBlockBytes, 0), "pin a buffer");
      cuda().check(cuda().createStream(&lane.stream, CudaDriver::kStreamNonBlocking), "make a stream");
    }
  }

  [[nodiscard]] CudaDriver::Context context() const { return m_context; }

  /// Starts sending at most kBlockBytes, or any number of zeros if `bytes` is null.
  void send(CudaPointer to, const std::byte* bytes, std::size_t length) {
    const CurrentContext current(m_context);
    Lane& lane = m_lanes[m_nextLane++ % m_lanes.size()];
    const std::lock_guard lock(lane.mutex);
    if (bytes == nullptr) return cuda().check(cuda().fillAsync(to, 0, length, lane.stream), "clear memory");
    cuda().check(cuda().awaitStream(lane.stream), "upload");
    std::memcpy(lane.pinned, bytes, length);
    cuda().check(cuda().uploadAsync(to, lane.pinned, length, lane.stream), "upload");
  }

  /// Waits for all that was sent, and returns the first failure.
  CudaDriver::Result drain() {
    const CurrentContext current(m_context);
    CudaDriver::Result failure = 0;
    for (const Lane& lane : m_lanes) {
      const CudaDriver::Result result = cuda().awaitStream(lane.stream);
      if (failure == 0) failure = result;
    }
    return failure;
  }

 private:
  struct Lane {
    std::mutex mutex;
    void* pinned = nullptr;
    CudaDriver::Stream stream = nullptr;
  };

  CudaDriver::Context m_context = nullptr;
  std::array<Lane, 16> m_lanes;
  std::atomic<std::size_t> m_nextLane{0};
};

class CudaSource final : public Source {
 public:
  CudaSource(std::int64_t byteSize, Gpu& gpu, std::string device)
      : Source(byteSize), m_gpu(gpu), m_device(std::move(device)) {
    const CurrentContext current(gpu.context());
    if (byteSize > 0)
      cuda().check(cuda().allocate(&m_pointer, static_cast<std::size_t>(byteSize)),
                   "allocate " + formatBytes(byteSize));
  }
  ~CudaSource() override {
    if (m_pointer == 0) return;
    m_gpu.drain();  // a cancelled upload may still be in flight
    const CurrentContext current(m_gpu.context());
    cuda().free(m_pointer);
  }

  void upload(const Tensor& values, const Job& job) {
    const std::int64_t itemSize = itemBytes(values.dtype());
    BlockReader(values).forEach(job, [&](std::size_t /*part*/, const Block& block) {
      m_gpu.send(m_pointer + static_cast<CudaPointer>(block.positions.begin * itemSize),
                 block.isHole() ? nullptr : block.data[0], static_cast<std::size_t>(block.count() * itemSize));
    });
    cuda().check(m_gpu.drain(), "upload");
  }

  [[nodiscard]] Storage storage() const override {
    return {.kind = StorageKind::Device, .device = m_device, .note = "uploaded to " + m_device};
  }
  [[nodiscard]] std::unique_ptr<Lease> lease() const override { return std::make_unique<CudaLease>(*this); }

 private:
  class CudaLease final : public Lease {
   public:
    explicit CudaLease(const CudaSource& source) : m_source(source) {}

    void read(std::int64_t byteOffset, std::span<std::byte> out) override {
      const CurrentContext current(m_source.m_gpu.context());
      cuda().check(cuda().download(out.data(), m_source.m_pointer + static_cast<CudaPointer>(byteOffset), out.size()),
                   "download");
    }
    bool heldByDevice() override {
      const CurrentContext current(m_source.m_gpu.context());
      unsigned type = 0;
      return cuda().pointerAttribute(&type, CudaDriver::kAttributeMemoryType, m_source.m_pointer) == 0 &&
             type == CudaDriver::kMemoryTypeDevice;
    }

   private:
    const CudaSource& m_source;
  };

  Gpu& m_gpu;
  std::string m_device;
  CudaPointer m_pointer = 0;
};

class CudaDevice final : public LeafDevice {
 public:
  explicit CudaDevice(std::size_t ordinal) : m_gpu(Gpu::of(ordinal)), m_name("cuda:" + std::to_string(ordinal)) {}

  [[nodiscard]] std::string name() const override { return m_name; }
  [[nodiscard]] std::string place() const override { return "memory on " + m_name; }
  [[nodiscard]] Headroom headroom() const override {
    const CurrentContext current(m_gpu.context());
    std::size_t free = 0;
    std::size_t total = 0;
    cuda().check(cuda().memoryInfo(&free, &total), "measure free memory");
    return {static_cast<std::int64_t>(free), "free memory on " + m_name};
  }

  [[nodiscard]] Prediction predict(const Tensor& leaf, DType dtype) const override {
    if (isHere(leaf, dtype)) return {StorageKind::Device, 0, "unchanged: already on " + m_name};
    return {StorageKind::Device, castByteSize(leaf, dtype),
            copyReason("uploaded", leaf, dtype, "the GPU has memory of its own")};
  }

 private:
  [[nodiscard]] bool isHere(const Tensor& leaf, DType dtype) const {
    return leaf.dtype() == dtype && leaf.storage().device == m_name;
  }

  [[nodiscard]] Tensor receiveLeaf(const Tensor& leaf, DType dtype, const Job& job) const override {
    if (isHere(leaf, dtype)) return leaf;
    auto source = std::make_shared<CudaSource>(castByteSize(leaf, dtype), m_gpu, m_name);
    source->upload(castLazily(unborrowed(leaf), dtype), job);
    return {std::move(source), dtype, leaf.shape()};
  }

  Gpu& m_gpu;
  std::string m_name;
};

std::vector<std::string> gpuNames() {
  int count = 0;
  cuda().check(cuda().deviceCount(&count), "count devices");
  if (count == 0) throw Error(ErrorKind::Unavailable, "the NVIDIA driver finds no GPU");
  std::vector<std::string> names;
  while (std::ssize(names) < count) {
    const int handle = cudaHandle(names.size());
    std::array<char, kKiB> name{};
    std::size_t memory = 0;
    cuda().check(cuda().deviceName(name.data(), static_cast<int>(name.size() - 1), handle), "name a device");
    cuda().check(cuda().totalMemory(&memory, handle), "measure memory");
    names.push_back(fmt::format("{}, {}", name.data(), formatBytes(static_cast<std::int64_t>(memory))));
  }
  return names;
}

DevicePtr openCuda(std::string_view argument) {
  return std::make_unique<CudaDevice>(parseOrdinal("cuda", argument, gpuNames().size()));
}

}  // namespace

const DeviceFamily kCudaFamily{"cuda", "N", "an upload", openCuda, gpuNames};

}  // namespace tdscope
