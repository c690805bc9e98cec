#include "core/device/address_space.h"

#include <sys/sysmacros.h>

#include <algorithm>
#include <charconv>

#include "core/base/text.h"

namespace tdscope {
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
  area.path = trim(line);
  return area;
}

}  // namespace

AddressSpace::AddressSpace(bool withLocks) {
  const std::string text = File::openToRead(withLocks ? "/proc/self/smaps" : "/proc/self/maps").readAll();
  for (const std::string_view line : split(text, '\n')) {
    if (line.starts_with("VmFlags:")) {
      m_areas.back().locked = line.find(" lo") != std::string_view::npos;
    } else if (!line.empty() && (line.front() < 'A' || line.front() > 'Z')) {  // the other fields start with a capital
      m_areas.push_back(parseArea(line));
    }
  }
}

const MemoryArea* AddressSpace::find(const void* address) const {
  const auto wanted = reinterpret_cast<std::uintptr_t>(address);
  const auto area = std::partition_point(m_areas.begin(), m_areas.end(),
                                         [&](const MemoryArea& known) { return known.end <= wanted; });
  return area != m_areas.end() && area->begin <= wanted ? &*area : nullptr;
}

}  // namespace tdscope
