#pragma once
#include <cstdint>
#include <string>

#include "core/device/device.h"
#include "core/vocabulary/requests/actions.h"

namespace tdscope {

/// Writes a copy at `path`, and maps it from there. For safetensors, the dict must fit that format already.
[[nodiscard]] DevicePtr diskDevice(std::string path, Container container);

}  // namespace tdscope
