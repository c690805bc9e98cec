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
  return area;
}

}  // namespace

const char* memoryAreasFile(bool withLocks) { return withLocks ? "/proc/self/smaps" : "/proc/self/maps"; }

std::vector<MemoryArea> parseMemoryAreas(std::string_view text) {
  std::vector<MemoryArea> areas;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.starts_with("VmFlags:")) {
      areas.back().locked = line.find(" lo") != std::string_view::npos;
    } else if (!line.empty() && (line.front() < 'A' || line.front() > 'Z')) {  // the other fields start with a capital
      areas.push_back(parseArea(line));
    }
  }
  return areas;
}

}  // namespace tdscope::platform
