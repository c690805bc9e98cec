#include "core/device/residency.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/device/borrowed_source.h"
#include "core/tensor/blocks.h"
#include "core/tensor/mapped_file.h"
#include "core/tensor/transfer.h"

namespace tdscope {
namespace {

/// For anyone else's file, mincore reports every page as present.
bool kernelWillTell(const File& file) {
  struct stat info {};
  const bool owned = ::fstat(file.descriptor(), &info) == 0 && (info.st_uid == ::geteuid() || ::geteuid() == 0);
  return owned || ::access(file.path().c_str(), W_OK) == 0;
}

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
    std::vector<unsigned char> flags(static_cast<std::size_t>(std::min(kWindowPages, pages - page)));
    void* window = const_cast<std::byte*>(begin) - lead + page * pageBytes();
    if (::mincore(window, flags.size() * static_cast<std::size_t>(pageBytes()), flags.data()) != 0)
      throw systemError(errno, "ask what is in memory");
    examined += std::ssize(flags);
    resident += std::ranges::count_if(flags, [](unsigned char flag) { return (flag & 1U) != 0; });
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

  const bool tellsMemory = lease->address() != nullptr && kernelWillTell(file);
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
  if (const int code = ::posix_fadvise(file.descriptor(), begin, end - begin, POSIX_FADV_DONTNEED); code != 0) {
    throw systemError(code, "be evicted", storage.file);
  }
}

}  // namespace tdscope
