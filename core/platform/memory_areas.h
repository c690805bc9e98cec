#pragma once
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/platform/file_status.h"

namespace tdscope::platform {

enum class Backing : std::uint8_t {
  Memory,        ///< This process's own.
  SharedMemory,  ///< Made to be shared with other processes, or with a device.
  NamedFile,
  UnnamedFile,  ///< A temporary file, or one that has been deleted or replaced.
};

/// One entry of the kernel's list of this process's mappings.
struct MemoryArea {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
  bool shared = false;
  bool locked = false;
  std::int64_t fileByteOffset = 0;
  FileIdentity identity;  ///< Inode 0 for memory with no file behind it.
  std::string path;
  bool hasOwnPages = false;  ///< In a private mapping of a file, these are the pages that have been written.

  [[nodiscard]] Backing backing() const;
};

/// The file that holds that list. Only the longer form says which areas are locked, and which have pages of their own.
[[nodiscard]] const char* memoryAreasFile(bool isLongForm);
/// The areas in the text of that file, by rising address.
[[nodiscard]] std::vector<MemoryArea> parseMemoryAreas(std::string_view text);

}  // namespace tdscope::platform
