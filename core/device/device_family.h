#pragma once
#include <string_view>

#include "core/device/registry.h"

namespace tdscope {

/// The devices whose names share what precedes the colon. A new family is a file that defines such a constant, and a
/// line in registry.cpp.
struct DeviceFamily {
  std::string_view name;
  std::string_view argument;  ///< What follows the colon, as help shows it; empty if nothing does.
  std::string_view description;
  DevicePtr (*open)(std::string_view argument);
  /// For accelerators: describes each one there is. Throws Error, saying why, if there are none.
  std::vector<std::string> (*enumerate)() = nullptr;
};

extern const DeviceFamily kCpuFamily;
extern const DeviceFamily kRamFamily;
extern const DeviceFamily kPinnedFamily;
extern const DeviceFamily kShmFamily;
extern const DeviceFamily kMetaFamily;
extern const DeviceFamily kOpenClFamily;
extern const DeviceFamily kCudaFamily;
extern const DeviceFamily kCudaMappedFamily;

/// The N of "family:N", 0 if it is left out. Throws Error unless it is below `count`.
[[nodiscard]] std::size_t parseOrdinal(std::string_view family, std::string_view argument, std::size_t count);

}  // namespace tdscope
