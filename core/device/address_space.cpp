#include "core/device/address_space.h"

#include <algorithm>

#include "core/base/file.h"

namespace tdscope {

AddressSpace::AddressSpace(bool isLongForm)
    : m_areas(platform::parseMemoryAreas(File::openToRead(platform::memoryAreasFile(isLongForm)).readAll())) {}

const platform::MemoryArea* AddressSpace::find(std::uintptr_t address) const {
  const auto area = std::partition_point(m_areas.begin(), m_areas.end(),
                                         [&](const platform::MemoryArea& known) { return known.end <= address; });
  return area != m_areas.end() && area->begin <= address ? &*area : nullptr;
}

}  // namespace tdscope
