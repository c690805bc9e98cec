#include "core/device/cuda/gpu_memory.h"

#include <cstring>

#include "core/base/text.h"

namespace tdscope {

namespace {

std::atomic<std::int64_t> changeableMemories{0};

/// Where a long run is expected, it comes in pieces of a lane's size, and is read from the lane.
class GpuLease final : public Lease {
 public:
  explicit GpuLease(const GpuPlace& place) : m_place(place), m_gpu(place.memory->gpu()) {}

  Ranges dataRanges(Range bytes) override {
    if (m_place.memory->isLent()) m_gpu.awaitAllStreams();  // each reading of a view starts with this call
    return {bytes};
  }
  void expect(Range bytes) override { m_expected = bytes; }

  const std::byte* peek(Range bytes) override {
    if (bytes.clippedTo(m_inLane) != bytes && !fetchFrom(bytes)) return nullptr;
    return m_lane->buffer.get() + (bytes.begin - m_inLane.begin);
  }

  void read(std::int64_t byteOffset, std::span<std::byte> out) override {
    if (out.empty()) return;
    if (const std::byte* bytes = peek(Range{0, std::ssize(out)}.shifted(byteOffset)))
      return void(std::memcpy(out.data(), bytes, out.size()));
    const CurrentContext current(m_gpu);
    cuda().check(cuda().download(out.data(), m_place.pointerTo(byteOffset), out.size()), "download");
  }

  bool heldByDevice() override { return cuda().memoryTypeOf(m_place.pointerTo(0)) == CudaDriver::kMemoryTypeDevice; }

 private:
  /// False where a plain copy is as quick, or no lane is to be had.
  bool fetchFrom(Range bytes) {
    constexpr std::int64_t kLeastBytes = 64 * kKiB;
    const bool isExpected = bytes.clippedTo(m_expected) == bytes;
    const Range piece{bytes.begin,
                      isExpected ? std::min(m_expected.end, bytes.begin + TransferLane::kBytes) : bytes.end};
    if (piece.size() < kLeastBytes || bytes.size() > TransferLane::kBytes) return false;
    if (!m_lane) m_lane = m_gpu.takeSpareLane();
    if (!m_lane) return false;
    m_inLane = {};
    const CurrentContext current(m_gpu);
    cuda().check(cuda().downloadAsync(m_lane->buffer.get(), m_place.pointerTo(piece.begin),
                                      static_cast<std::size_t>(piece.size()), m_lane->stream.get()),
                 "download");
    cuda().check(cuda().awaitStream(m_lane->stream.get()), "download");
    m_inLane = piece;
    return true;
  }

  const GpuPlace& m_place;
  Gpu& m_gpu;
  Range m_expected;
  std::shared_ptr<const TransferLane> m_lane;
  Range m_inLane;
};

class GpuSource final : public Source, public OnGpu {
 public:
  GpuSource(GpuPlace place, std::int64_t byteSize, Storage storage)
      : Source(byteSize), OnGpu(std::move(place)), m_storage(std::move(storage)) {}

  [[nodiscard]] Storage storage() const override { return m_storage; }
  [[nodiscard]] std::unique_ptr<Lease> lease() const override { return std::make_unique<GpuLease>(m_place); }

 private:
  Storage m_storage;
};

}  // namespace

GpuMemory::GpuMemory(Gpu& gpu, CudaDriver::Pointer start, std::shared_ptr<const void> owner, Origin origin)
    : m_gpu(gpu), m_start(start), m_owner(std::move(owner)), m_origin(origin) {
  if (isOfAnotherLibrary()) lend();
}

GpuMemory::~GpuMemory() {
  const CurrentContext current(m_gpu);
  if (m_isLent) cuda().awaitContext();  // the borrower lets go once its kernels are queued, and not once they have run
  if (m_isLent && !isReadOnly()) --changeableMemories;
  m_owner.reset();
}

std::shared_ptr<const GpuMemory> GpuMemory::allocate(Gpu& gpu, std::int64_t byteSize) {
  const CurrentContext current(gpu);
  CudaDriver::Pointer start = 0;
  cuda().check(cuda().allocate(&start, static_cast<std::size_t>(byteSize)), "allocate " + formatBytes(byteSize));
  const std::shared_ptr<const void> owner(nullptr, [start](const void*) { cuda().free(start); });
  return std::make_shared<const GpuMemory>(gpu, start, owner, Origin::Allocation);
}

void GpuMemory::lend() const {
  if (!m_isLent.exchange(true) && !isReadOnly()) ++changeableMemories;
}

bool GpuMemory::mayAnyChange() { return changeableMemories > 0; }

SourcePtr gpuSource(GpuPlace place, std::int64_t byteSize, Storage storage) {
  return std::make_shared<GpuSource>(std::move(place), byteSize, std::move(storage));
}

}  // namespace tdscope
