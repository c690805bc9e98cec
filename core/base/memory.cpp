#include "core/base/memory.h"

#include <linux/capability.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <charconv>
#include <limits>
#include <optional>

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/text.h"

namespace tdscope {
namespace {

std::string kernelFile(const std::string& path) {
  try {
    return File::openToRead(path).readAll();
  } catch (const Error&) {
    return {};  // not every kernel or container has every file
  }
}

/// The number after `label` at the start of a line.
std::optional<std::int64_t> numberAfter(std::string_view text, std::string_view label, int base = 10) {
  for (const std::string_view line : split(text, '\n')) {
    if (!line.starts_with(label)) continue;
    const std::string_view rest = trim(line.substr(label.size()));
    std::int64_t value = 0;
    if (std::from_chars(rest.data(), rest.data() + rest.size(), value, base).ec == std::errc()) return value;
  }
  return std::nullopt;
}

std::int64_t statusBytes(std::string_view label) {
  return numberAfter(kernelFile("/proc/self/status"), label).value_or(0) * kKiB;
}

void tighten(Headroom& room, std::int64_t bytes, const char* limit) {
  if (bytes < room.bytes) room = {std::max<std::int64_t>(bytes, 0), limit};
}

void tightenByResourceLimit(Headroom& room, int resource, std::string_view usedLabel, const char* name) {
  rlimit limit{};
  if (::getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return;
  tighten(room, static_cast<std::int64_t>(limit.rlim_cur) - statusBytes(usedLabel), name);
}

struct CgroupFiles {
  const char* mount;
  const char* limit;
  const char* usage;
  const char* statPrefix;
};

void tightenByCgroup(Headroom& room, const std::string& systemRoot, const CgroupFiles& files, std::string group) {
  for (;; group = parentPath(group)) {
    const std::string folder = systemRoot + files.mount + group + "/";
    if (const auto limit = numberAfter(kernelFile(folder + files.limit), "")) {
      // Cached files are charged to the group, but give way to new memory.
      const std::string stat = kernelFile(folder + "memory.stat");
      const std::int64_t cached = numberAfter(stat, std::string(files.statPrefix) + "inactive_file ").value_or(0) +
                                  numberAfter(stat, std::string(files.statPrefix) + "active_file ").value_or(0);
      const std::int64_t used = numberAfter(kernelFile(folder + files.usage), "").value_or(0) - cached;
      tighten(room, *limit - std::max<std::int64_t>(used, 0), "the cgroup's memory limit");
    }
    if (group.size() <= 1) return;
  }
}

}  // namespace

std::int64_t privateMemoryBytes() { return statusBytes("RssAnon:"); }

Headroom memoryHeadroom(const std::string& systemRoot) {
  const auto availableKiB = numberAfter(kernelFile(systemRoot + "/proc/meminfo"), "MemAvailable:");
  Headroom room{availableKiB ? *availableKiB * kKiB : Headroom::kUnknown, "free memory"};
  const std::string groups = kernelFile(systemRoot + "/proc/self/cgroup");
  for (const std::string_view line : split(groups, '\n')) {
    const std::size_t pathAt = line.find(":/");
    if (pathAt == std::string_view::npos) continue;
    const std::string group(line.substr(pathAt + 1));
    if (line.starts_with("0::")) {
      tightenByCgroup(room, systemRoot, {"/sys/fs/cgroup", "memory.max", "memory.current", ""}, group);
      // Past this one nothing is killed, but the whole group is throttled until it barely moves.
      tightenByCgroup(room, systemRoot, {"/sys/fs/cgroup", "memory.high", "memory.current", ""}, group);
    } else if (line.substr(0, pathAt).ends_with(":memory")) {
      tightenByCgroup(room, systemRoot,
                      {"/sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"}, group);
    }
  }
  tightenByResourceLimit(room, RLIMIT_AS, "VmSize:", "the address-space limit (ulimit -v)");
  tightenByResourceLimit(room, RLIMIT_DATA, "VmData:", "the data-size limit (ulimit -d)");
  return room;
}

Headroom lockedMemoryHeadroom() {
  constexpr int kHexadecimal = 16;
  Headroom room = memoryHeadroom();
  const std::int64_t capabilities = numberAfter(kernelFile("/proc/self/status"), "CapEff:", kHexadecimal).value_or(0);
  if ((capabilities >> CAP_IPC_LOCK & 1) == 0) {
    tightenByResourceLimit(room, RLIMIT_MEMLOCK, "VmLck:", "the locked-memory limit (ulimit -l)");
  }
  return room;
}

void preferHugePages(void* start, std::size_t byteSize) {
  const std::size_t lead = reinterpret_cast<std::uintptr_t>(start) % static_cast<std::size_t>(pageBytes());
  ::madvise(static_cast<char*>(start) - lead, lead + byteSize, MADV_HUGEPAGE);
}

std::int64_t pageBytes() {
  static const std::int64_t bytes = ::sysconf(_SC_PAGESIZE);
  return bytes;
}

}  // namespace tdscope
