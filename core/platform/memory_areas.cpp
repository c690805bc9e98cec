#include "core/platform/memory_areas.h"

#include <sys/sysmacros.h>

#include <algorithm>
#include <charconv>

namespace tdscope::platform {
namespace {

/// Reads a number and the one separator after it.
std::uint64_t takeNumber(std::string_view& text, int base) {
  std::uint64_t value = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), value, base).ptr;
  text.remove_prefix(std::min(text.size(), static_cast<std::size_t>(end - text.data()) + 1));
  return value;
}

/// "begin-end perms offset major:minor inode path"
MemoryArea parseArea(std::string_view line) {
  constexpr int kHex = 16;
  constexpr int kDecimal = 10;
  constexpr std::string_view kPermissions = "r--s ";
  MemoryArea area;
  area.begin = takeNumber(line, kHex);
  area.end = takeNumber(line, kHex);
  area.shared = line.substr(0, kPermissions.size()).ends_with("s ");
  line.remove_prefix(std::min(line.size(), kPermissions.size()));
  area.fileByteOffset = static_cast<std::int64_t>(takeNumber(line, kHex));
  const auto major = static_cast<unsigned>(takeNumber(line, kHex));
  const auto minor = static_cast<unsigned>(takeNumber(line, kHex));
  area.identity = {makedev(major, minor), takeNumber(line, kDecimal)};
  area.path = line.substr(std::min(line.find_first_not_of(' '), line.size()));
  constexpr std::string_view kEscapedLineBreak = "\\012";
  for (std::size_t at = 0; (at = area.path.find(kEscapedLineBreak, at)) != std::string::npos;)
    area.path.replace(at, kEscapedLineBreak.size(), "\n");
  return area;
}

}  // namespace

Backing MemoryArea::backing() const {
  if (identity.inode == 0 || !path.starts_with('/')) return shared ? Backing::SharedMemory : Backing::Memory;
  // The last two are what torch's share_memory_() and Python's SharedMemory make.
  for (const char* start : {"/memfd:", "/SYSV", "/anon_hugepage", "/dev/shm/torch_", "/dev/shm/psm_"}) {
    if (path.starts_with(start)) return shared ? Backing::SharedMemory : Backing::Memory;
  }
  if (path.starts_with("/dev/") && !path.starts_with("/dev/shm/"))
    return shared ? Backing::SharedMemory : Backing::Memory;
  return path.ends_with(" (deleted)") ? Backing::UnnamedFile : Backing::NamedFile;
}

const char* memoryAreasFile(bool isLongForm) { return isLongForm ? "/proc/self/smaps" : "/proc/self/maps"; }

std::vector<MemoryArea> parseMemoryAreas(std::string_view text) {
  std::vector<MemoryArea> areas;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.starts_with("VmFlags:")) {
      areas.back().locked = line.find(" lo") != std::string_view::npos;
    } else if (line.starts_with("Anonymous:") || line.starts_with("Swap:")) {
      areas.back().hasOwnPages = areas.back().hasOwnPages || !line.ends_with(" 0 kB");
    } else if (!line.empty() && (line.front() < 'A' || line.front() > 'Z')) {  // the other fields start with a capital
      areas.push_back(parseArea(line));
    }
  }
  return areas;
}

}  // namespace tdscope::platform
