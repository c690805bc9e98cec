#include "core/device/cuda/upload.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/base/parallel.h"
#include "core/device/cuda/gpu_memory.h"
#include "core/tensor/reading/blocks.h"
#include "core/tensor/sources/mapped_file.h"
#include "core/tensor/sources/mapping.h"

namespace tdscope {

namespace {

/// Allocating takes as long as sending several MiB, so neighbours share an allocation of up to this size. One tensor
/// that is kept then keeps no more than that.
constexpr std::int64_t kSlabBytes = 256 * kMiB;

/// As torch aligns its own.
std::int64_t paddedBytes(const Tensor& tensor) {
  constexpr std::int64_t kAlignment = 512;
  return std::max<std::int64_t>(ceilDiv(tensor.byteSize(), kAlignment), 1) * kAlignment;
}

/// One thread's two lanes: it fills one while the other is in flight.
class PieceSender {
 public:
  explicit PieceSender(Gpu& gpu) : m_gpu(gpu), m_current(gpu) {}

  void send(CudaDriver::Pointer to, std::int64_t byteSize, FunctionRef<void(std::byte*)> fill) {
    std::swap(m_lanes[0], m_lanes[1]);
    if (!m_lanes[0]) m_lanes[0] = m_gpu.takeLane();
    const auto& [buffer, stream] = *m_lanes[0];
    cuda().check(cuda().awaitStream(stream.get()), "upload");
    fill(buffer.get());
    cuda().check(cuda().uploadAsync(to, buffer.get(), static_cast<std::size_t>(byteSize), stream.get()), "upload");
  }

  void finish() const {
    for (const auto& lane : m_lanes) {
      if (lane) cuda().check(cuda().awaitStream(lane->stream.get()), "upload");
    }
  }

 private:
  Gpu& m_gpu;
  CurrentContext m_current;
  std::array<std::shared_ptr<const TransferLane>, 2> m_lanes;
};

/// Reads small tensors in turn. Those that lie plainly in one file take one system call each.
class SmallReader {
 public:
  void copy(const Tensor& values, std::byte* out) {
    if (values.elementCount() == 0) return;
    const std::optional<FileRegion> region = values.isContiguous() ? values.source()->fileRegion() : std::nullopt;
    if (!region) {
      RegionReader reader(values);
      reader.copyOnce({0, values.elementCount()}, out);
      return reader.verify();
    }
    if (std::exchange(m_last, region->file) != region->file)
      m_file = openUnchanged(m_last->path(), m_last->status().identity);
    readInFull(*m_file, region->byteOffset + values.bounds().begin, {out, static_cast<std::size_t>(values.byteSize())});
  }

 private:
  const MappedFile* m_last = nullptr;
  std::optional<File> m_file;
};

class Upload {
 public:
  Upload(Gpu& gpu, const std::vector<Tensor>& tensors, const Job& job)
      : m_gpu(gpu), m_job(job), m_items(tensors.size()) {
    std::vector<std::size_t> order(tensors.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_partition(order, [&](std::size_t i) { return isSmall(tensors[i]); });
    for (std::size_t i = 0; i < order.size(); ++i) {
      m_items[i].number = order[i];
      m_items[i].values = &tensors[order[i]];
      m_totalBytes += paddedBytes(tensors[order[i]]);
    }
    allocateSlabs();
    planTasks();
  }

  void run() {
    // More would pin more memory, and gain nothing: eight fill the link.
    constexpr std::size_t kMostSenders = 16;
    std::atomic<std::size_t> next{0};
    parallelFor(std::min(kMostSenders, m_tasks.size()), [&](std::size_t /*sender*/) {
      PieceSender sender(m_gpu);
      try {
        for (std::size_t task = next++; task < m_tasks.size(); task = next++) perform(m_tasks[task], sender);
        sender.finish();
      } catch (...) {
        next = m_tasks.size();
        throw;
      }
    });
  }

  [[nodiscard]] std::vector<Tensor> results(std::vector<Tensor> tensors, const std::string& device) const {
    const Storage storage{.kind = StorageKind::Device, .device = device, .note = "uploaded to " + m_gpu.name()};
    for (const Item& item : m_items) {
      const Tensor& values = *item.values;
      tensors[item.number] = {gpuSource(item.place, values.byteSize(), storage), values.dtype(), values.shape()};
    }
    return tensors;
  }

 private:
  struct Item {
    std::size_t number = 0;
    const Tensor* values = nullptr;
    GpuPlace place;
    std::mutex mutex;
    std::weak_ptr<const RegionReader> reader;  // the tasks that run at once look for holes once
  };
  /// Some small items that lie side by side, or else some positions of a large one.
  struct Task {
    std::span<Item> items;
    Range positions;
  };

  static bool isSmall(const Tensor& tensor) { return tensor.byteSize() <= TransferLane::kBytes; }
  static std::int64_t bytesSpanned(const Item& first, const Item& last) {
    return last.place.byteOffset + paddedBytes(*last.values) - first.place.byteOffset;
  }

  void allocateSlabs() {
    for (auto first = m_items.begin(); first != m_items.end();) {
      m_job.checkpoint();
      std::int64_t bytes = 0;
      auto end = first;
      for (; end != m_items.end() && (end == first || bytes + paddedBytes(*end->values) <= kSlabBytes); ++end)
        end->place.byteOffset = std::exchange(bytes, bytes + paddedBytes(*end->values));
      for (const auto slab = GpuMemory::allocate(m_gpu, bytes); first != end; ++first) first->place.memory = slab;
    }
  }

  void planTasks() {
    // Each may be a file to open, so that a piece of very many would leave the other cores idle.
    constexpr std::size_t kMostItemsInPiece = 128;
    const auto firstLarge =
        std::ranges::partition_point(m_items, [](const Item& item) { return isSmall(*item.values); });
    const std::span<Item> large(firstLarge, m_items.end());
    std::vector<ScanCut> cuts(large.size());
    parallelFor(large.size(), [&](std::size_t i) { cuts[i] = BlockReader(*large[i].values).cut(); });
    for (std::size_t i = 0; i < large.size(); ++i) {
      const Range parts = cuts[i].allParts();
      if (cuts[i].isInOrder) m_tasks.push_back({large.subspan(i, 1), cuts[i].positionsOf(parts)});
      for (std::int64_t part = 0; !cuts[i].isInOrder && part < parts.end; ++part)
        m_tasks.push_back({large.subspan(i, 1), cuts[i].positionsOf(part)});
    }
    for (auto first = m_items.begin(); first != firstLarge;) {
      auto end = first + 1;
      while (end != firstLarge && std::cmp_less(end - first, kMostItemsInPiece) &&
             end->place.memory == first->place.memory && bytesSpanned(*first, *end) <= TransferLane::kBytes)
        ++end;
      m_tasks.push_back({{std::exchange(first, end), end}});
    }
  }

  void perform(const Task& task, PieceSender& sender) const {
    m_job.checkpoint();
    Item& first = task.items.front();
    if (!isSmall(*first.values)) return sendPart(first, task.positions, sender);
    const std::int64_t byteSize = bytesSpanned(first, task.items.back());
    sender.send(first.place.pointerTo(0), byteSize, [&](std::byte* piece) {
      SmallReader reader;
      for (const Item& item : task.items)
        reader.copy(*item.values, piece + (item.place.byteOffset - first.place.byteOffset));
    });
    m_job.advance(byteSize, m_totalBytes);
  }

  void sendPart(Item& item, Range part, PieceSender& sender) const {
    std::unique_lock lock(item.mutex);
    std::shared_ptr<const RegionReader> shared = item.reader.lock();
    if (!shared) item.reader = shared = std::make_shared<const RegionReader>(*item.values);
    lock.unlock();
    RegionReader reader = shared->fork();
    reader.expect(part, m_job);
    const std::int64_t itemSize = itemBytes(item.values->dtype());
    for (std::int64_t at = part.begin; at < part.end;) {
      m_job.checkpoint();
      const Range positions{at, std::min(part.end, at + TransferLane::kBytes / itemSize)};
      sender.send(item.place.pointerTo(at * itemSize), positions.size() * itemSize,
                  [&](std::byte* piece) { reader.copyOnce(positions, piece); });
      m_job.advance(positions.size() * itemSize, m_totalBytes);
      at = positions.end;
    }
    reader.verify();
  }

  Gpu& m_gpu;
  const Job& m_job;
  std::vector<Item> m_items;  // the small ones first
  std::vector<Task> m_tasks;
  std::int64_t m_totalBytes = 0;
};

}  // namespace

std::vector<Tensor> upload(Gpu& gpu, const std::vector<Tensor>& tensors, const std::string& device, const Job& job) {
  Upload work(gpu, tensors, job);
  work.run();
  return work.results(tensors, device);
}

}  // namespace tdscope
