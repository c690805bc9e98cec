#include "core/platform/memory_use.h"

#include <linux/capability.h>

#include <algorithm>
#include <charconv>
#include <fstream>
#include <string_view>
#include <vector>

namespace tdscope::platform {
namespace {

constexpr std::int64_t kBytesPerKiB = 1024;

/// None if the file is missing: not every kernel or container has every file.
std::vector<std::string> linesOfFile(const std::string& path) {
  std::vector<std::string> lines;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  return lines;
}

/// The number after `label` at the start of a line.
std::optional<std::int64_t> numberAfter(const std::vector<std::string>& lines, std::string_view label, int base = 10) {
  for (const std::string& line : lines) {
    if (!line.starts_with(label)) continue;
    const std::size_t start = std::min(line.find_first_not_of(" \t", label.size()), line.size());
    std::int64_t value = 0;
    if (std::from_chars(line.data() + start, line.data() + line.size(), value, base).ec == std::errc()) return value;
  }
  return std::nullopt;
}

std::string_view statusLabel(MemoryUse use) {
  switch (use) {
    case MemoryUse::Private: return "RssAnon:";
    case MemoryUse::AddressSpace: return "VmSize:";
    case MemoryUse::Data: return "VmData:";
    default: return "VmLck:";
  }
}

struct CgroupFiles {
  const char* mount;
  const char* limit;
  const char* usage;
  const char* statPrefix;
};

constexpr CgroupFiles kHardLimit{"/sys/fs/cgroup", "memory.max", "memory.current", ""};
// Past this one nothing is killed, but the whole group is throttled until it barely moves.
constexpr CgroupFiles kThrottlingLimit{"/sys/fs/cgroup", "memory.high", "memory.current", ""};
constexpr CgroupFiles kVersion1Limit{"/sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
                                     "total_"};

/// Lowers `room` to what `group`, and each group above it, still allows.
void tightenByCgroup(std::optional<std::int64_t>& room, const std::string& systemRoot, const CgroupFiles& files,
                     std::string group) {
  while (true) {
    const std::string folder = systemRoot + files.mount + group + "/";
    if (const auto limit = numberAfter(linesOfFile(folder + files.limit), "")) {
      // Cached files are charged to the group, but the kernel drops them when memory is needed.
      const std::vector<std::string> stat = linesOfFile(folder + "memory.stat");
      const std::int64_t cached = numberAfter(stat, std::string(files.statPrefix) + "inactive_file ").value_or(0) +
                                  numberAfter(stat, std::string(files.statPrefix) + "active_file ").value_or(0);
      const std::int64_t used = numberAfter(linesOfFile(folder + files.usage), "").value_or(0) - cached;
      const std::int64_t left = *limit - std::max<std::int64_t>(used, 0);
      if (!room || left < *room) room = left;
    }
    if (group.size() <= 1) return;
    group.resize(group.rfind('/'));
  }
}

}  // namespace

std::int64_t usedBytes(MemoryUse use) {
  return numberAfter(linesOfFile("/proc/self/status"), statusLabel(use)).value_or(0) * kBytesPerKiB;
}

std::optional<std::int64_t> availableBytes(const std::string& systemRoot) {
  const auto availableKiB = numberAfter(linesOfFile(systemRoot + "/proc/meminfo"), "MemAvailable:");
  if (!availableKiB) return std::nullopt;
  return *availableKiB * kBytesPerKiB;
}

std::optional<std::int64_t> controlGroupRoomBytes(const std::string& systemRoot) {
  std::optional<std::int64_t> room;
  for (const std::string& line : linesOfFile(systemRoot + "/proc/self/cgroup")) {
    const std::size_t pathAt = line.find(":/");
    if (pathAt == std::string::npos) continue;
    const std::string group = line.substr(pathAt + 1);
    if (line.starts_with("0::")) {
      tightenByCgroup(room, systemRoot, kHardLimit, group);
      tightenByCgroup(room, systemRoot, kThrottlingLimit, group);
    } else if (line.substr(0, pathAt).ends_with(":memory")) {
      tightenByCgroup(room, systemRoot, kVersion1Limit, group);
    }
  }
  return room;
}

bool mayLockWithoutLimit() {
  constexpr int kHexadecimal = 16;
  const std::int64_t capabilities = numberAfter(linesOfFile("/proc/self/status"), "CapEff:", kHexadecimal).value_or(0);
  return (capabilities >> CAP_IPC_LOCK & 1) != 0;
}

}  // namespace tdscope::platform
