#pragma once
#include <string>
#include <string_view>
#include <vector>

#include "core/device/device.h"

namespace tdscope {

/// Every device, usable or not. Blocks, since it starts the accelerators' drivers.
[[nodiscard]] std::vector<DeviceInfo> listDevices();
/// Those that need no driver. Returns at once.
[[nodiscard]] std::vector<DeviceInfo> listHostDevices();

/// "cpu", "disk:FOLDER", "cuda:0", ... Throws Error if there is no such device, or it is not available.
[[nodiscard]] DevicePtr openDevice(std::string_view name);

}  // namespace tdscope
