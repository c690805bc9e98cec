#include "core/device/cuda/registration.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/device/borrowed_source.h"
#include "core/device/cuda/gpu_memory.h"
#include "core/platform/pages.h"
#include "core/tensor/hand_over.h"
#include "core/tensor/sources/file_pages.h"
#include "core/tensor/sources/mapping.h"
#include "core/tensor/sources/source_views.h"

namespace tdscope {

namespace {

/// The host reads it as it reads any mapped file, and so with a guard against truncation.
class RegisteredSource final : public BorrowedSource, public OnGpu {
 public:
  /// `address` is that of its first byte in the registered mapping.
  RegisteredSource(SourcePtr mapped, GpuPlace place, const std::byte* address, std::string device)
      : BorrowedSource(std::move(mapped)), OnGpu(std::move(place)), m_address(address), m_device(std::move(device)) {}

  [[nodiscard]] Storage storage() const override {
    Storage storage = host()->storage();
    storage.device = m_device;
    return storage;
  }
  [[nodiscard]] std::unique_ptr<Lease> lease() const override {
    return std::make_unique<RegisteredLease>(host()->lease(), m_address);
  }

 private:
  class RegisteredLease final : public SliceLease {
   public:
    RegisteredLease(std::unique_ptr<Lease> host, const std::byte* registered)
        : SliceLease(std::move(host), 0), m_registered(registered) {}

    const void* observedAddress() override { return heldByDevice() ? m_registered : nullptr; }
    bool heldByDevice() override {
      return cuda().memoryTypeOf(reinterpret_cast<std::uintptr_t>(m_registered)) == CudaDriver::kMemoryTypeHost;
    }

   private:
    const std::byte* m_registered;
  };

  const std::byte* m_address;
  std::string m_device;
};

Range fileBytesOf(const Tensor& tensor) { return tensor.bounds().shifted(tensor.source()->fileRegion()->byteOffset); }

/// Registering cannot be stopped, and reads on one thread, so the pages are brought in first.
void readIn(std::byte* start, std::int64_t byteSize, const Job& job) {
  constexpr std::int64_t kStepBytes = 64 * kMiB;
  parallelFor(static_cast<std::size_t>(ceilDiv(byteSize, kStepBytes)), [&](std::size_t step) {
    job.checkpoint();
    const Range bytes =
        Range{0, kStepBytes}.shifted(static_cast<std::int64_t>(step) * kStepBytes).clippedTo({0, byteSize});
    platform::readPagesIn(start + bytes.begin, static_cast<std::size_t>(bytes.size()));
    job.advance(bytes.size(), byteSize);
  });
}

struct RegisteredPages {
  std::shared_ptr<const GpuMemory> memory;
  const std::byte* address = nullptr;
};

/// Always a shared mapping: the driver would copy the pages of a private one, or hang.
RegisteredPages registerPages(Gpu& gpu, const MappedFile& file, Range bytes, const Job& job) {
  checkUnchanged(file.path(), file.status().identity, std::min(bytes.end, file.status().byteSize));
  const std::shared_ptr<std::byte> pages = mapPages(file, bytes, Sharing::SharedReadOnly);
  readIn(pages.get(), bytes.size(), job);
  const CurrentContext current(gpu);
  try {
    cuda().check(cuda().registerHost(pages.get(), static_cast<std::size_t>(bytes.size()),
                                     CudaDriver::kRegisterReadOnlyAndMapped),
                 "lock its pages");
    const std::shared_ptr<const void> registration(nullptr,
                                                   [pages](const void*) { cuda().unregisterHost(pages.get()); });
    CudaDriver::Pointer start = 0;
    cuda().check(cuda().pointerOfHost(&start, pages.get(), 0), "find its pages");
    return {std::make_shared<const GpuMemory>(gpu, start, registration, GpuMemory::Origin::FilePages), pages.get()};
  } catch (const Error& error) {
    throw error.inFile(file.path());
  }
}

}  // namespace

std::string obstacleToRegistering(const Tensor& tensor) {
  const Storage storage = tensor.storage();
  if (storage.kind != StorageKind::Mapped) return fmt::format("it is {} ({})", storageWord(storage.kind), storage.note);
  if (tensor.elementCount() == 0) return {};
  return storage.file.empty() ? "it is mapped from a file that has no name" : obstacleToMapping(tensor);
}

PagesToRegister::PagesToRegister(std::vector<Tensor> tensors)
    : m_tensors(std::move(tensors)), m_lockedBytes(m_tensors.size()) {
  std::vector<std::tuple<const MappedFile*, std::int64_t, std::size_t>> order;
  for (std::size_t i = 0; i < m_tensors.size(); ++i) {
    if (m_tensors[i].elementCount() > 0)
      order.emplace_back(m_tensors[i].source()->fileRegion()->file, fileBytesOf(m_tensors[i]).begin, i);
  }
  std::ranges::sort(order);
  for (const auto& [file, begin, i] : order) {
    const std::int64_t firstPage = begin / pageBytes() * pageBytes();
    if (m_runs.empty() || m_runs.back().file != file || m_runs.back().bytes.end < firstPage)
      m_runs.push_back({file, {firstPage, firstPage}});
    Run& run = m_runs.back();
    const std::int64_t end = std::max(run.bytes.end, ceilDiv(fileBytesOf(m_tensors[i]).end, pageBytes()) * pageBytes());
    m_lockedBytes[i] = end - std::exchange(run.bytes.end, end);
    run.tensors.push_back(i);
  }
}

void PagesToRegister::check(const Gpu& gpu) const {
  if (gpu.attribute(CudaDriver::kDeviceRegistersHostMemory) == 0 ||
      gpu.attribute(CudaDriver::kDeviceRegistersReadOnly) == 0)
    throw Error(ErrorKind::Unavailable, fmt::format("{0} cannot read files in place; move to {0} instead", gpu.name()));
  if (std::ssize(m_runs) > spareMappings()) {
    throw Error(
        ErrorKind::Refused,
        fmt::format("this needs {} mappings, and there is room for {}; save it as one .safetensors or .tdz file first",
                    formatCount(std::ssize(m_runs)), formatCount(spareMappings())));
  }
}

std::vector<Tensor> PagesToRegister::registerWith(Gpu& gpu, const std::string& device, const Job& job) const {
  std::vector<Tensor> results = m_tensors;
  const auto place = [&](std::size_t i, const RegisteredPages& pages, std::int64_t byteOffset) {
    const Tensor& tensor = m_tensors[i];
    const Range bounds = tensor.elementCount() > 0 ? tensor.bounds() : Range();
    Layout layout = tensor.layout();
    layout.byteOffset -= bounds.begin;
    results[i] = {
        std::make_shared<RegisteredSource>(sliceSource(tensor.source(), bounds.begin, bounds.size()),
                                           GpuPlace{pages.memory, byteOffset}, pages.address + byteOffset, device),
        tensor.dtype(), bounds.empty() ? Layout::contiguous(tensor.shape(), itemBytes(tensor.dtype())) : layout};
  };
  const RegisteredPages none{std::make_shared<const GpuMemory>(gpu, 0, nullptr, GpuMemory::Origin::FilePages)};
  for (std::size_t i = 0; i < m_tensors.size(); ++i) {
    if (m_tensors[i].elementCount() == 0) place(i, none, 0);
  }
  const auto totalBytes = static_cast<double>(std::reduce(m_lockedBytes.begin(), m_lockedBytes.end()));
  parallelFor(m_runs.size(), [&](std::size_t number) {
    const auto& [file, bytes, tensors] = m_runs[number];
    const RegisteredPages pages =
        registerPages(gpu, *file, bytes, job.part(static_cast<double>(bytes.size()), totalBytes));
    for (const std::size_t i : tensors) place(i, pages, fileBytesOf(m_tensors[i]).begin - bytes.begin);
  });
  return results;
}

}  // namespace tdscope
