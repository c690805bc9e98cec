#include "core/device/residency.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cmath>

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/device/borrowed_source.h"
#include "core/platform/files.h"
#include "core/platform/pages.h"
#include "core/tensor/reading/blocks.h"
#include "core/tensor/sources/mapped_file.h"
#include "core/tensor/transfer.h"

namespace tdscope {
namespace {

double residentFraction(const std::byte* begin, std::int64_t byteSize, bool& sampled) {
  constexpr std::int64_t kWindows = 16;
  constexpr std::int64_t kWindowPages = 512;
  const std::int64_t lead = reinterpret_cast<std::intptr_t>(begin) % pageBytes();
  const std::int64_t pages = ceilDiv(lead + byteSize, pageBytes());
  const std::int64_t stride = std::max(kWindowPages, ceilDiv(pages, kWindows));
  sampled = sampled || stride > kWindowPages;
  std::int64_t examined = 0;
  std::int64_t resident = 0;
  for (std::int64_t page = 0; page < pages; page += stride) {
    const std::int64_t count = std::min(kWindowPages, pages - page);
    const auto found = platform::countResidentPages(begin - lead + page * pageBytes(), static_cast<std::size_t>(count));
    if (!found) throw systemError(errno, "ask what is in memory");
    examined += count;
    resident += *found;
  }
  return static_cast<double>(resident) / static_cast<double>(examined);
}

}  // namespace

std::optional<Residency> measureResidency(const Tensor& tensor, std::size_t stretches, const Job& job) {
  const Tensor host = unborrowed(tensor);
  const Storage storage = host.storage();
  const Range bounds = host.bounds();
  if (storage.file.empty() || bounds.empty()) return std::nullopt;
  const auto lease = host.source()->lease();
  lease->verify();
  const File file = File::openToRead(storage.file);
  Residency result{bounds.shifted(storage.fileByteOffset), file.status().byteSize, file.status().allocatedBytes};
  const Ranges data = lease->dataRanges(bounds);
  result.onDiskBytes = totalSize(data);

  const bool tellsMemory =
      lease->address() != nullptr && platform::tellsResidentPages(file.descriptor(), file.path().c_str());
  const std::int64_t step = ceilDiv(bounds.size(), static_cast<std::int64_t>(stretches));
  double inMemoryBytes = 0;
  auto next = data.begin();
  for (std::int64_t begin = bounds.begin; begin < bounds.end; begin += step) {
    job.checkpoint();
    const Range stretch = Range{begin, begin + step}.clippedTo(bounds);
    const auto length = static_cast<double>(stretch.size());
    while (next != data.end() && next->end <= begin) ++next;
    std::int64_t stored = 0;
    for (auto range = next; range != data.end() && range->begin < stretch.end; ++range)
      stored += range->clippedTo(stretch).size();
    result.onDisk.push_back(static_cast<float>(static_cast<double>(stored) / length));
    if (!tellsMemory) continue;
    const double fraction = residentFraction(lease->address() + begin, stretch.size(), result.sampled);
    result.inMemory.push_back(static_cast<float>(fraction));
    inMemoryBytes += fraction * length;
  }
  result.inMemoryBytes = std::llround(inMemoryBytes);
  return result;
}

void prefetch(const Tensor& tensor, const Job& job) {
  const Tensor host = unborrowed(tensor);
  const std::int64_t needed = storedByteSize(host);
  if (const Headroom room = memoryHeadroom(); needed > room.bytes) {
    throw Error(ErrorKind::Refused, fmt::format("{} would not stay in memory: {} allows {}", formatBytes(needed),
                                                room.limit, formatBytes(room.bytes)));
  }
  const std::int64_t itemSize = itemBytes(host.dtype());
  BlockReader(host).forEach(job, [&](std::size_t /*part*/, const Block& block) {
    if (block.isHole()) return;
    const volatile std::byte* bytes = block.data[0];
    const std::int64_t length = block.count() * itemSize;
    for (std::int64_t at = 0; at < length + pageBytes(); at += pageBytes()) {
      [[maybe_unused]] const std::byte touched = bytes[std::min(at, length - 1)];
    }
  });
}

void evict(const Tensor& tensor) {
  const Tensor host = unborrowed(tensor);
  const Storage storage = host.storage();
  if (storage.file.empty() || host.bounds().empty()) return;
  host.source()->lease()->doneWith(host.bounds());
  releaseFinishedPages();  // the kernel keeps what we have mapped
  // Only whole pages are dropped, so the range is widened to them.
  const Range bytes = host.bounds().shifted(storage.fileByteOffset);
  const std::int64_t begin = bytes.begin / pageBytes() * pageBytes();
  const std::int64_t end = ceilDiv(bytes.end, pageBytes()) * pageBytes();
  const File file = File::openToRead(storage.file);
  if (!platform::evictFromCache(file.descriptor(), begin, end - begin))
    throw systemError(errno, "be evicted", storage.file);
}

}  // namespace tdscope
