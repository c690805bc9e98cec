#pragma once
#include <cstdint>
#include <string>
#include <vector>

#include "core/base/file.h"

namespace tdscope {

/// One line of the kernel's list of this process's mappings.
struct MemoryArea {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
  bool shared = false;
  bool locked = false;
  std::int64_t fileByteOffset = 0;
  FileIdentity identity;  ///< Inode 0 for memory with no file behind it.
  std::string path;
};

class AddressSpace {
 public:
  /// The list as it is now. Finding out what is locked makes the kernel walk every page table, so it is optional.
  explicit AddressSpace(bool withLocks);

  /// Null if nothing is mapped there.
  [[nodiscard]] const MemoryArea* find(const void* address) const;

 private:
  std::vector<MemoryArea> m_areas;
};

}  // namespace tdscope
