#pragma once
#include <vector>

#include "core/platform/memory_areas.h"

namespace tdscope {

/// The kernel's list of this process's mappings.
class AddressSpace {
 public:
  /// The list as it is now. Its long form makes the kernel walk every page table, so it is optional.
  explicit AddressSpace(bool isLongForm);

  /// Null if nothing is mapped there.
  [[nodiscard]] const platform::MemoryArea* find(std::uintptr_t address) const;
  [[nodiscard]] const platform::MemoryArea* find(const void* address) const {
    return find(reinterpret_cast<std::uintptr_t>(address));
  }

 private:
  std::vector<platform::MemoryArea> m_areas;
};

}  // namespace tdscope
