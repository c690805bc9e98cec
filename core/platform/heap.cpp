#include "core/platform/heap.h"

#include <malloc.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>

#include "core/platform/pages.h"

namespace tdscope::platform {

void growHeapInHugePages() {
#ifdef __GLIBC__
  constexpr int kHeapBytes = 32 << 20;
  ::mallopt(M_MMAP_THRESHOLD, kHeapBytes);
  ::mallopt(M_TOP_PAD, kHeapBytes);
  char* start = static_cast<char*>(::sbrk(0));
  start -= reinterpret_cast<std::uintptr_t>(start) % static_cast<std::uintptr_t>(::sysconf(_SC_PAGESIZE));
  void* volatile growsTheHeap = std::malloc(kHeapBytes / 32);
  std::free(growsTheHeap);
  adviseHugePages(start, static_cast<std::size_t>(static_cast<char*>(::sbrk(0)) - start));
#endif
}

}  // namespace tdscope::platform
