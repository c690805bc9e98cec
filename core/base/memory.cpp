#include "core/base/memory.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "core/platform/memory_use.h"
#include "core/platform/pages.h"

namespace tdscope {
namespace {

void tighten(Headroom& room, std::int64_t bytes, const char* limit) {
  if (bytes < room.bytes) room = {std::max<std::int64_t>(bytes, 0), limit};
}

void tightenByResourceLimit(Headroom& room, int resource, platform::MemoryUse use, const char* name) {
  rlimit limit{};
  if (::getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return;
  tighten(room, static_cast<std::int64_t>(limit.rlim_cur) - platform::usedBytes(use), name);
}

}  // namespace

std::int64_t privateMemoryBytes() { return platform::usedBytes(platform::MemoryUse::Private); }

Headroom memoryHeadroom(const std::string& systemRoot) {
  Headroom room{platform::availableBytes(systemRoot).value_or(Headroom::kUnknown), "free memory"};
  if (const auto bytes = platform::controlGroupRoomBytes(systemRoot))
    tighten(room, *bytes, "the cgroup's memory limit");
  tightenByResourceLimit(room, RLIMIT_AS, platform::MemoryUse::AddressSpace, "the address-space limit (ulimit -v)");
  tightenByResourceLimit(room, RLIMIT_DATA, platform::MemoryUse::Data, "the data-size limit (ulimit -d)");
  return room;
}

Headroom lockedMemoryHeadroom() {
  Headroom room = memoryHeadroom();
  if (!platform::mayLockWithoutLimit()) {
    tightenByResourceLimit(room, RLIMIT_MEMLOCK, platform::MemoryUse::Locked, "the locked-memory limit (ulimit -l)");
  }
  return room;
}

void preferHugePages(void* start, std::size_t byteSize) {
  const std::size_t lead = reinterpret_cast<std::uintptr_t>(start) % static_cast<std::size_t>(pageBytes());
  platform::adviseHugePages(static_cast<char*>(start) - lead, lead + byteSize);
}

std::int64_t pageBytes() {
  static const std::int64_t bytes = ::sysconf(_SC_PAGESIZE);
  return bytes;
}

}  // namespace tdscope
