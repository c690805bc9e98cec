#include "core/device/address_space.h"

#include <algorithm>

#include "core/base/file.h"

namespace tdscope {

AddressSpace::AddressSpace(bool withLocks)
    : m_areas(platform::parseMemoryAreas(File::openToRead(platform::memoryAreasFile(withLocks)).readAll())) {}

const platform::MemoryArea* AddressSpace::find(const void* address) const {
  const auto wanted = reinterpret_cast<std::uintptr_t>(address);
  const auto area = std::partition_point(m_areas.begin(), m_areas.end(),
                                         [&](const platform::MemoryArea& known) { return known.end <= wanted; });
  return area != m_areas.end() && area->begin <= wanted ? &*area : nullptr;
}

}  // namespace tdscope
