#include "core/tensor/file_filler.h"

#include <algorithm>
#include <cstring>
#include <mutex>

#include "core/base/parallel.h"
#include "core/platform/files.h"
#include "core/tensor/transfer.h"

namespace tdscope {
namespace {

constexpr std::int64_t kShortestUncachedRun = kMiB;
constexpr std::int64_t kAlignment = 64 * kKiB;  // the largest page, and the largest block of a file system
constexpr std::int64_t kRunBytes = 2 * kMiB;

/// Gathers consecutive bytes into aligned runs, and writes those uncached. What is left at the edges goes through the
/// cache, but only in finish(): the two ways of writing must not meet in one page of it.
class UncachedWriter {
 public:
  explicit UncachedWriter(const File& file) : m_file(file) {}

  void copy(std::int64_t byteOffset, DType dtype, const BlockReader& reader, const BlockReader::Visit& observe,
            const Job& job) {
    std::call_once(m_opening, [&] { m_uncached = m_file.uncached(); });
    const std::int64_t itemSize = itemBytes(dtype);
    for (const Range& stored : m_uncached ? reader.cut().stored : Ranges()) {
      // Writes into blocks that the file has already may run side by side.
      platform::allocateWithoutWriting(m_file.descriptor(), byteOffset + stored.begin * itemSize,
                                       stored.size() * itemSize);
    }
    std::vector<Run> runs(reader.partCount());
    reader.forEach(job, [&](std::size_t part, const Block& block) {
      if (observe) observe(part, block);
      const std::int64_t at = byteOffset + block.positions.begin * itemSize;
      const std::span bytes(block.isHole() ? nullptr : block.data[0],
                            block.isHole() ? 0 : static_cast<std::size_t>(block.count() * itemSize));
      if (!m_uncached) return m_file.writeAt(at, bytes);
      add(runs[part], at, bytes);
      if (block.isHole() || block.positions.end == reader.cut().partStarts[part + 1]) end(runs[part]);
    });
  }

  void finish() {
    for (const auto& [byteOffset, bytes] : m_edges) m_file.writeAt(byteOffset, bytes);
    m_edges.clear();
  }

 private:
  struct Release {
    void operator()(std::byte* bytes) const { ::operator delete(bytes, std::align_val_t(kAlignment)); }
  };
  using Buffer = std::unique_ptr<std::byte, Release>;

  struct Run {
    Buffer buffer;
    std::int64_t base = 0;  ///< Where in the file the buffer starts.
    Range held;
  };

  void add(Run& run, std::int64_t at, std::span<const std::byte> bytes) {
    while (!bytes.empty()) {
      if (!run.buffer) run = {takeBuffer(), at - at % kAlignment, {at, at}};
      const auto length = std::min(bytes.size(), static_cast<std::size_t>(run.base + kRunBytes - at));
      std::memcpy(run.buffer.get() + (at - run.base), bytes.data(), length);
      bytes = bytes.subspan(length);
      run.held.end = at += static_cast<std::int64_t>(length);
      if (at == run.base + kRunBytes) end(run);
    }
  }

  void end(Run& run) {
    if (!run.buffer) return;
    const auto bytesAt = [&](Range range) {
      return std::span<const std::byte>(run.buffer.get() + (range.begin - run.base),
                                        static_cast<std::size_t>(range.size()));
    };
    const std::int64_t begin = std::min(ceilDiv(run.held.begin, kAlignment) * kAlignment, run.held.end);
    const std::int64_t stop = std::max(run.held.end - run.held.end % kAlignment, begin);
    m_uncached->writeAt(begin, bytesAt({begin, stop}));
    const std::lock_guard lock(m_mutex);
    for (const Range edge : {Range{run.held.begin, begin}, Range{stop, run.held.end}}) {
      const auto bytes = bytesAt(edge);
      if (!edge.empty()) m_edges.emplace_back(edge.begin, std::vector(bytes.begin(), bytes.end()));
    }
    m_spare.push_back(std::move(run.buffer));
  }

  Buffer takeBuffer() {
    if (const std::lock_guard lock(m_mutex); !m_spare.empty()) {
      Buffer buffer = std::move(m_spare.back());
      m_spare.pop_back();
      return buffer;
    }
    return Buffer(static_cast<std::byte*>(::operator new(kRunBytes, std::align_val_t(kAlignment))));
  }

  const File& m_file;
  std::once_flag m_opening;
  std::optional<File> m_uncached;
  std::mutex m_mutex;
  std::vector<Buffer> m_spare;
  std::vector<std::pair<std::int64_t, std::vector<std::byte>>> m_edges;
};

/// Few parts and few holes make few edges, which are held in memory.
bool suitsUncachedWrites(const BlockReader& reader, DType dtype) {
  constexpr std::size_t kMostRuns = 256;
  const Ranges& stored = reader.cut().stored;
  return !stored.empty() && stored.size() <= kMostRuns &&
         totalSize(stored) * itemBytes(dtype) >= kShortestUncachedRun * std::ssize(stored);
}

}  // namespace

void fillFile(const File& file, const std::vector<PlacedTensor>& tensors, const Job& job) {
  double totalBytes = 0;
  for (const PlacedTensor& each : tensors) totalBytes += static_cast<double>(each.values.byteSize());
  const auto shareOf = [&](const PlacedTensor& each) {
    return job.part(static_cast<double>(each.values.byteSize()), totalBytes);
  };
  const bool isInOrder =
      std::ranges::any_of(tensors, [](const PlacedTensor& each) { return each.values.source()->prefersOrder(); });
  UncachedWriter writer(file);
  // Tensors of one part each are written side by side. A longer one takes every core by itself.
  constexpr std::int64_t kBatchBytes = 256 * kMiB;
  for (auto rest = std::span(tensors); !rest.empty();) {
    std::size_t count = 1;
    for (std::int64_t bytes = rest[0].values.byteSize(); !isInOrder && count < rest.size(); ++count) {
      bytes += rest[count].values.byteSize();
      if (bytes > kBatchBytes) break;
    }
    std::vector<std::uint8_t> isWritten(count);
    parallelFor(count, [&](std::size_t i) {
      const auto& [values, byteOffset] = rest[i];
      if (values.byteSize() < kShortestUncachedRun) return;
      const BlockReader reader({values}, kMostPartsOfOutput);
      isWritten[i] = suitsUncachedWrites(reader, values.dtype()) ? 1 : 0;
      if (isWritten[i] != 0) writer.copy(byteOffset, values.dtype(), reader, {}, shareOf(rest[i]));
    });
    writer.finish();
    for (std::size_t i = 0; i < count; ++i) {
      if (isWritten[i] == 0) copyToFile(rest[i].values, file, rest[i].byteOffset, shareOf(rest[i]));
    }
    rest = rest.subspan(count);
  }
  if (totalBytes == 0) job.advance(1, 1);
}

void fillFile(const File& file, std::int64_t byteOffset, DType dtype, const BlockReader& reader,
              const BlockReader::Visit& observe, const Job& job) {
  if (suitsUncachedWrites(reader, dtype)) {
    UncachedWriter writer(file);
    writer.copy(byteOffset, dtype, reader, observe, job);
    return writer.finish();
  }
  reader.forEach(job, [&](std::size_t part, const Block& block) {
    observe(part, block);
    if (block.isHole()) return;
    file.writeAt(byteOffset + block.positions.begin * itemBytes(dtype),
                 {block.data[0], static_cast<std::size_t>(block.count() * itemBytes(dtype))});
  });
}

}  // namespace tdscope
