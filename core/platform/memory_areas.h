#pragma once
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/platform/file_status.h"

namespace tdscope::platform {

/// One entry of the kernel's list of this process's mappings.
struct MemoryArea {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
  bool shared = false;
  bool locked = false;
  std::int64_t fileByteOffset = 0;
  FileIdentity identity;  ///< Inode 0 for memory with no file behind it.
  std::string path;
};

/// The file that holds that list. Only the longer form, `withLocks`, says which areas are locked.
[[nodiscard]] const char* memoryAreasFile(bool withLocks);
/// The areas in the text of that file, by rising address.
[[nodiscard]] std::vector<MemoryArea> parseMemoryAreas(std::string_view text);

}  // namespace tdscope::platform
