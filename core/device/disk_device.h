#pragma once
#include <cstdint>
#include <string>

#include "core/device/device.h"

namespace tdscope {

enum class Container : std::uint8_t { Folder, Tdz, Safetensors };

/// Writes a copy at `path`, and maps it from there. For safetensors, the dict must fit that format already.
[[nodiscard]] DevicePtr diskDevice(std::string path, Container container);

}  // namespace tdscope
