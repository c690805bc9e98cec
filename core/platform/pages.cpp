#include "core/platform/pages.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

namespace tdscope::platform {

void adviseHugePages(void* start, std::size_t byteSize) { ::madvise(start, byteSize, MADV_HUGEPAGE); }

void readPagesIn(void* start, std::size_t byteSize) {
  constexpr int kPopulateRead = 22;  // since Linux 5.14, and so not in every libc's headers
  ::madvise(start, byteSize, kPopulateRead);
}

bool releasePages(void* start, std::size_t byteSize) { return ::madvise(start, byteSize, MADV_DONTNEED) == 0; }

bool lockPagesWhenTouched(void* start, std::size_t byteSize) { return ::mlock2(start, byteSize, MLOCK_ONFAULT) == 0; }

std::optional<std::int64_t> countResidentPages(const void* start, std::size_t pageCount) {
  std::vector<unsigned char> flags(pageCount);
  const std::size_t byteSize = pageCount * static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
  if (::mincore(const_cast<void*>(start), byteSize, flags.data()) != 0) return std::nullopt;
  return std::ranges::count_if(flags, [](unsigned char flag) { return (flag & 1U) != 0; });
}

bool tellsResidentPages(int descriptor, const char* path) {
  struct stat info {};
  const bool owned = ::fstat(descriptor, &info) == 0 && (info.st_uid == ::geteuid() || ::geteuid() == 0);
  return owned || ::access(path, W_OK) == 0;
}

}  // namespace tdscope::platform
